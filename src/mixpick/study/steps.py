"""What each job calls. It writes into a scratch folder, under the names of its result's files.

Each imports what it needs, so that planning loads no torch, numba or pandas.
"""

import csv
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mixpick.benchmark.registry import UNIT
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.files import read_json, write_json
from mixpick.generators.shares import Shares, blend
from mixpick.generators.sources import Source
from mixpick.layout import Run
from mixpick.models.carried import Carried, write_carried
from mixpick.plugins import load
from mixpick.store.results import Machine, read_record

if TYPE_CHECKING:
    from mixpick.benchmark.benchmarks import Benchmark

SHARD = "windows.arrow"


class Prepared(NamedTuple):
    """Where a study has a benchmark's record and data."""

    record: Path
    folder: Path

    def open(self) -> "Benchmark":
        from mixpick.benchmark.benchmarks import Benchmark

        return Benchmark.prepared(self.record, self.folder)


def write_file(function: str, name: str, out: Path, machine: Machine, /, **arguments: Any) -> None:
    """Call `module:function`, which writes the one file or folder that its `out` names."""
    opened = {key: x.open() if isinstance(x, Prepared) else x for key, x in arguments.items()}
    load(function)(out=out / name, **opened)


class Drawn(NamedTuple):
    """A source as a study draws it."""

    name: str
    source: Source
    length: int
    seed: int
    real: Sequence[Path]
    """The real shards, if it holds real data."""
    code: str

    def write(self, shard: Path, rows: range, threads: int = 1) -> None:
        from mixpick.corpus.shards import StoredWindows
        from mixpick.corpus.synthetic import write_windows
        from mixpick.generators.sampling import Sampler

        real = StoredWindows(self.real).fill if self.real else None
        sampler = Sampler(self.source, self.length, self.seed, real)
        write_windows(shard, self.name, sampler, rows.start, len(rows), threads, self.code)


def draw_shard(drawn: Drawn, rows: range, out: Path, machine: Machine) -> None:
    drawn.write(out / SHARD, rows, machine.threads)


def build_corpus(
    manifest: Path,
    counts: Mapping[str, int] | tuple[Path, Mapping[str, Shares], int],
    shards: Mapping[str, Sequence[Path]],
    out: Path,
    machine: Machine,
) -> None:
    """For a learned corpus, `counts` is the search's proposal, its parts and the size."""
    from mixpick.corpus.manifest import write_manifest
    from mixpick.weights import apportion

    if isinstance(counts, tuple):
        counts = apportion(blend(read_json(counts[0])["weights"], counts[1]), counts[2])
    write_manifest(out / manifest.name, counts, shards, home=manifest.parent)


def prepare_benchmark(settings: BenchmarkSettings, out: Path, machine: Machine) -> None:
    settings.kind.prepare(settings, out / "benchmark", out / "benchmark.json")


def train_model(
    kind: str,
    settings: Mapping[str, Any],
    manifest: Path,
    seed: int,
    checkpoints: Path,
    out: Path,
    machine: Machine,
) -> None:
    from mixpick.corpus.manifest import Corpus
    from mixpick.training.loop import train_run

    where = machine.device, machine.checkpoint_seconds
    train_run(kind, settings, Corpus(manifest), seed, out, checkpoints, *where)


def relabel_run(run: Run, carried: Carried, folder: Path) -> None:
    record = read_json(folder / "training.json")
    write_json(folder / "training.json", record | {"model": run.model, "corpus": run.corpus})
    write_carried(folder / "model", carried)


def evaluate_model(
    model: Path, carried: Carried, benchmark: Prepared, progress: Path, out: Path, machine: Machine
) -> None:
    from mixpick.benchmark.evaluation import evaluate
    from mixpick.models.registry import load_forecaster

    forecaster = load_forecaster(model, carried.settings, machine.device)
    forecaster.name, forecaster.seed = "/".join(model.parts[-4:-1]), carried.seed
    files = out / "all_results.csv", out / "evaluation.json"
    evaluate(forecaster, benchmark.open(), *files, progress_file=progress)


def relabel_scores(name: str, folder: Path) -> None:
    with (folder / "all_results.csv").open("r+", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
        for row in rows:
            row[header.index("model")] = name
        file.seek(0)
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
        file.truncate()


def evaluate_baseline(benchmark: Prepared, out: Path, machine: Machine) -> None:
    from mixpick.benchmark.evaluation import evaluate

    evaluate(UNIT, benchmark.open(), out / "all_results.csv", out / "evaluation.json")


def evaluate_reference(
    reference: str, benchmark: Prepared, progress: Path, out: Path, machine: Machine
) -> None:
    from mixpick.benchmark.scoring import score_reference

    files = out / "all_results.csv", out / "evaluation.json"
    score_reference(reference, benchmark.open(), *files, machine.device, progress_file=progress)


def on_device(step: Callable[..., None], out: Path, machine: Machine) -> None:
    step(out, machine, device=machine.device)


def describe_study(
    description: dict[str, Any], records: Mapping[str, Path], out: Path, machine: Machine
) -> None:
    found = {name: read_record(path) for name, path in records.items()}
    unverified = {name: x.unverified for name, x in found.items() if x and x.unverified}
    provenance = description["provenance"] | {"unverified": unverified}
    write_json(out / "study.json", description | {"provenance": provenance})
