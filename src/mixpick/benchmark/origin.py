"""What a kind of benchmark supplies: its tasks, and their data. Reading it loads no data."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.benchmark.tasks import Task, select
from mixpick.errors import MixpickError
from mixpick.series.settings import ReadingOptions

if TYPE_CHECKING:
    import numpy as np

    from mixpick.benchmark.benchmarks import Benchmark
    from mixpick.benchmark.settings import BenchmarkSettings


class Origin:
    """A new benchmark needs `title`, `all_tasks` and `series`. A task's `windows` says where its
    series are cut."""

    title: str
    size = (20_000, 30)
    """Roughly the number of forecasts in all its tasks, and their mean horizon."""

    def all_tasks(self) -> list[Task]:
        return []

    def series(self, task: Task, settings: BenchmarkSettings) -> Mapping[str, np.ndarray]:
        """The series of a task by name, test periods included.

        Only `open` and `prepare` call it, so an origin that overrides both leaves it out.
        """
        raise NotImplementedError

    def held_out_names(self) -> set[str]:
        """The names, in lower case, under which a pool of real data may hold this one's data."""
        tasks = self.all_tasks()
        return {name.split("/")[0].lower() for task in tasks for name in (task.folder, task.key)}

    def check(self, settings: BenchmarkSettings) -> None:
        """Refuse settings that do not apply."""
        if settings.horizon or settings.season or settings.reading != ReadingOptions():
            raise MixpickError("horizon, season and reading are for a file, with `origin: own`")
        if settings.path and not self.in_place(settings):
            raise MixpickError(
                "path needs `origin: gift-eval` for a copy of GIFT-Eval, or `origin: own`"
            )

    def tasks(self, settings: BenchmarkSettings) -> list[Task]:
        return select(self.all_tasks(), settings.tasks, settings.domains, settings.terms)

    def identity(self, settings: BenchmarkSettings) -> dict[str, Any]:
        """All that decides its data, apart from its tasks and its code."""
        return {}

    def in_place(self, settings: BenchmarkSettings) -> Path | None:
        """The folder of its data, unless a study gets a copy of its own."""
        return None

    def is_downloaded(self, settings: BenchmarkSettings) -> bool:
        """Whether its data can only be seen after `prepare`."""
        return False

    def open(self, settings: BenchmarkSettings) -> Benchmark:
        """Its data, without writing anything."""
        from mixpick.benchmark.benchmarks import Benchmark

        series = {task: list(self.series(task, settings).values()) for task in self.tasks(settings)}
        return Benchmark.from_series(settings.origin, series)

    def prepare(self, settings: BenchmarkSettings, folder: Path, record: Path) -> None:
        """Write the data in GIFT-Eval's layout, so that no later job needs pandas, and a record
        for `Benchmark.prepared`."""
        from mixpick.benchmark.prepare import record_benchmark
        from mixpick.series.gluonts_folders import write_dataset

        tasks = self.tasks(settings)
        for name, task in {task.folder: task for task in tasks}.items():
            write_dataset(folder / name, task.freq, self.series(task, settings))
        record_benchmark(settings.origin, tasks, folder, record)
