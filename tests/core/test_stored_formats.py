"""format1/ is a tiny study as release 0.1.0 stored it. Never rewrite it: add a newer one beside."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mixpick.analysis.study_folder import write_scores
from mixpick.benchmark.evaluation import Benchmark, evaluate
from mixpick.benchmark.leaderboard import CRPS, read_results
from mixpick.corpus.manifest import Corpus
from mixpick.errors import MixpickError
from mixpick.models.registry import load_forecaster
from mixpick.report.command import tables_command

STORED = Path(__file__).with_name("format1")


def test_a_manifest_gives_the_rows_of_its_shards():
    shards = (STORED / "shards" / source / "00000.arrow" for source in ("ets", "real"))
    rows = [pa.ipc.open_file(path).read_all()["target"].to_pylist()[:4] for path in shards]
    windows = Corpus(STORED / "corpora/half.json").read(np.arange(8))
    np.testing.assert_array_equal(windows, np.concatenate(rows, dtype=np.float32))


def test_a_checkpoint_scores_what_it_did(tmp_path):
    run = STORED / "runs/chronos/half/seed42"
    benchmark = Benchmark.prepared(STORED / "benchmark.json", STORED / "benchmark")
    model = load_forecaster(run / "model", device="cpu")
    (row,) = evaluate(model, benchmark, tmp_path / "scores.csv")
    assert row[CRPS] == pytest.approx(read_results(run / "all_results.csv")[CRPS].item(), rel=1e-5)


def test_runs_give_their_scores_and_tables(tmp_path):
    write_scores(STORED, tmp_path / "scores.csv")
    found, stored = (pd.read_csv(folder / "scores.csv") for folder in (tmp_path, STORED))
    pd.testing.assert_frame_equal(found, stored)
    summary = tables_command(STORED, tmp_path, replicates=100)
    assert "from 2 runs" in summary
    assert "seasonal naive has no season at this frequency" in summary  # Its series are daily.


@pytest.mark.parametrize(
    "file", ["study.json", "corpora/half.json", "runs/chronos/ets/seed42/training.json"]
)
def test_a_newer_format_asks_for_an_upgrade(tmp_path, file):
    path = shutil.copytree(STORED, tmp_path / "study") / file
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(MixpickError, match="has format 2: upgrade mixpick"):
        write_scores(tmp_path / "study", tmp_path / "scores.csv")
