"""GIFT-Eval, from the hub or from a user's copy."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.benchmark.origin import Origin
from mixpick.benchmark.tasks import Task, folders_of, tasks_of_table
from mixpick.digests import folder_digest
from mixpick.logs import progress
from mixpick.series.hub import download_folder, pin

if TYPE_CHECKING:
    from mixpick.benchmark.benchmarks import Benchmark
    from mixpick.benchmark.settings import BenchmarkSettings

VERSION = 1
REPOSITORY = "Salesforce/GiftEval"


class GiftEval(Origin):
    title = "GIFT-Eval"
    size = (371_330, 110)

    def all_tasks(self) -> list[Task]:
        return tasks_of_table(Path(__file__).with_name("gift_eval_tasks.csv"))

    def identity(self, settings: BenchmarkSettings) -> dict[str, Any]:
        if copy := _local_copy(settings):
            return {"data": folder_digest(copy, folders_of(self.tasks(settings)))}
        return {"revision": settings.revision}

    def in_place(self, settings: BenchmarkSettings) -> Path:
        return _local_copy(settings) or download_folder(REPOSITORY, settings.revision)

    def is_downloaded(self, settings: BenchmarkSettings) -> bool:
        return not _local_copy(settings)

    def open(self, settings: BenchmarkSettings) -> Benchmark:
        from mixpick.benchmark.benchmarks import Benchmark
        from mixpick.benchmark.prepare import require_tasks

        require_tasks(tasks := self.tasks(settings), self.in_place(settings))
        return Benchmark.in_folder(settings.origin, tasks, self.in_place(settings))

    def prepare(self, settings: BenchmarkSettings, folder: Path, record: Path) -> None:
        from mixpick.benchmark.prepare import record_benchmark

        tasks = self.tasks(settings)
        commit = download(tasks, settings.revision) if self.is_downloaded(settings) else None
        record_benchmark(settings.origin, tasks, self.in_place(settings), record, commit)


def _local_copy(settings: BenchmarkSettings) -> Path | None:
    path = settings.path or os.environ.get("GIFT_EVAL")
    return Path(path).expanduser() if path else None


def download(tasks: list[Task], revision: str) -> str:
    """Download what no earlier download finished, and return the commit."""
    from mixpick.series.gluonts_folders import STATE

    snapshot = pin(REPOSITORY, revision)
    files = [
        file
        for folder in folders_of(tasks)
        for file in (*snapshot.arrow_files(folder), f"{folder}/{STATE}")
    ]
    with progress("downloading GIFT-Eval", len(files), "files") as meter:
        for file in files:
            snapshot.fetch(file, download_folder(REPOSITORY, revision))
            meter.update()
    return snapshot.commit


ORIGIN = GiftEval()
