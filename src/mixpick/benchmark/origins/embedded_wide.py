"""The embedded benchmark with more data sets, and without the one that GIFT-Eval has too."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from mixpick.benchmark.origins.embedded import Embedded
from mixpick.benchmark.tasks import Task, tasks_of_table

if TYPE_CHECKING:
    import numpy as np

    from mixpick.benchmark.settings import BenchmarkSettings

VERSION = 1
_TABLE = Path(__file__).with_name("embedded_wide_tasks.csv")


class EmbeddedWide(Embedded):
    title = "the wide embedded benchmark"
    size = (5_200, 18)

    def all_tasks(self) -> list[Task]:
        kept = [task for task in super().all_tasks() if not task.folder.startswith("births/")]
        return [*kept, *tasks_of_table(_TABLE)]

    def series(self, task: Task, settings: BenchmarkSettings) -> Mapping[str, np.ndarray]:
        from mixpick.benchmark.embedded_wide import load_added_series  # It loads pandas.

        if task in tasks_of_table(_TABLE):
            return load_added_series(task.folder)
        return super().series(task, settings)


ORIGIN = EmbeddedWide()
