"""The benchmark whose data install with mixpick."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.benchmark.origin import Origin
from mixpick.benchmark.tasks import Task, read_table, tasks_of_table

if TYPE_CHECKING:
    import numpy as np

    from mixpick.benchmark.settings import BenchmarkSettings

VERSION = 1
_TABLE = Path(__file__).with_name("embedded_tasks.csv")


class Embedded(Origin):
    title = "the embedded benchmark"
    size = (4_400, 14)

    def all_tasks(self) -> list[Task]:
        return tasks_of_table(_TABLE)

    def series(self, task: Task, settings: BenchmarkSettings) -> Mapping[str, np.ndarray]:
        from mixpick.benchmark.embedded import load_series  # It loads pandas.

        return load_series(task, settings.competition_series)

    def held_out_names(self) -> set[str]:
        others = (name for row in read_table(_TABLE) for name in row["also_known_as"].split())
        return {*super().held_out_names(), *others}

    def identity(self, settings: BenchmarkSettings) -> dict[str, Any]:
        return {"competition_series": settings.competition_series}


ORIGIN = Embedded()
