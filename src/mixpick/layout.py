"""The paths inside a study's results folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

RESULTS = Path("results")


class Run(NamedTuple):
    model: str
    corpus: str
    seed: int

    @property
    def path(self) -> str:
        """The run's name, and its folder under `runs/`."""
        return f"{self.model}/{self.corpus}/seed{self.seed}"


@dataclass(frozen=True)
class Layout:
    """`benchmark` names a further benchmark, and is None for the main one. Likewise `length` is
    None for the study's own window length."""

    folder: Path

    @property
    def description(self) -> Path:
        return self.folder / "study.json"

    def windows(self, length: int | None = None) -> Path:
        """The folder that holds `shards/`, `corpora/` and `real/` of one window length."""
        return self.folder / f"length{length}" if length else self.folder

    def shard(self, source: str, number: int, length: int | None = None) -> Path:
        return self.windows(length) / "shards" / source / f"{number:05d}.arrow"

    def manifest(self, corpus: str, length: int | None = None) -> Path:
        return self.windows(length) / "corpora" / f"{corpus}.json"

    def real(self, length: int | None = None) -> Path:
        """The folder of the real reference's audit and provenance."""
        return self.windows(length) / "real"

    def run(self, run: Run) -> Path:
        """The folder of `model/` and `training.json`."""
        return self.folder / "runs" / run.path

    def scored(self, benchmark: str | None = None) -> Path:
        """The folder of one benchmark's data, scores, statistics, tables, figures and report."""
        return self.folder / "benchmarks" / benchmark if benchmark else self.folder

    def scores(self, run: Run, benchmark: str | None = None) -> Path:
        """The folder of a run's `all_results.csv` and `evaluation.json`."""
        return self.scored(benchmark) / "runs" / run.path

    def baseline(self, benchmark: str | None = None) -> Path:
        return self.scored(benchmark) / "baseline"

    def reference(self, name: str, benchmark: str | None = None) -> Path:
        return self.scored(benchmark) / "references" / name

    @property
    def search(self) -> Path:
        return self.folder / "search"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"
