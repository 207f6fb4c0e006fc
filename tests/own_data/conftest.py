import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.held_out import find_cut
from mixpick.benchmark.own import read_benchmark, write_own
from mixpick.corpus.real.own import sample_own
from mixpick.corpus.real.planning import Request
from mixpick.corpus.shards import open_shard
from mixpick.series.reading import read_series
from mixpick.series.settings import ReadingOptions


@pytest.fixture
def read(tmp_path):
    """Read text or a frame as the file data.csv."""

    def read(content, **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_series(tmp_path / "data.csv", ReadingOptions.parse(options))

    return read


@pytest.fixture(scope="session")
def long_table():
    def long_table(series, start="2020-01-01", freq="D"):
        return pd.concat(
            pd.DataFrame(
                {"unique_id": name, "ds": pd.date_range(start, periods=len(y), freq=freq), "y": y}
            )
            for name, y in series.items()
        ).reset_index(drop=True)

    return long_table


@pytest.fixture
def sample(tmp_path_factory, long_table):
    """The real windows of a study. Its source and its benchmark are frames or files."""

    def sample(source, benchmark=None, horizon=10, windows=500, length=64, overlap=True):
        out = tmp_path_factory.mktemp("sample")
        if benchmark is None:
            benchmark = long_table({"unrelated": np.sqrt(np.arange(50) + 0.3)})
        files = {"source": source, "benchmark": benchmark}
        for name, given in files.items():
            if isinstance(given, pd.DataFrame):
                given.to_csv(out / f"{name}.csv", index=False)
                files[name] = out / f"{name}.csv"
        write_own(read_benchmark(files["benchmark"], horizon), out / "folder", out / "record.json")
        prepared = Benchmark.prepared(out / "record.json", out / "folder")
        sample_own(
            files["source"],
            ReadingOptions(),
            Request("own", {}, windows, length, 42, 0.01, overlap),
            find_cut(read_series(files["source"]), prepared),
            windows,
            [out / "0.arrow"],
            out / "audit.json",
            out / "windows.parquet",
        )
        provenance = pd.read_parquet(out / "windows.parquet")
        return SimpleNamespace(
            windows=np.concatenate(open_shard(out / "0.arrow").blocks),
            provenance=provenance,
            ends=(provenance["offset"] + provenance["valid_length"])
            .groupby(provenance["series"])
            .max()
            .to_dict(),
            audit=json.loads((out / "audit.json").read_text()),
        )

    return sample
