"""A benchmark: tasks, and a way to load the test windows of each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixpick.benchmark.tasks import RECORD_FORMAT_VERSION, Task, all_tasks, select
from mixpick.benchmark.windows import Windows, load_windows
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, require_format
from mixpick.plugins import load

CALENDAR = "calendar.json"


@dataclass(frozen=True)
class Benchmark:
    """Tasks and their series. Make one with `from_series` or `open`, and give it to `evaluate`."""

    name: str
    tasks: Sequence[Task]
    load: Callable[[Task], Windows]
    calendar: Callable[[], Mapping[str, Any] | None] = lambda: None
    """Gives the dates at which its test periods begin, if its series have dates."""

    @classmethod
    def from_series(cls, name: str, series: Mapping[Task, Sequence[ArrayLike]]) -> "Benchmark":
        """Each task with its 1-d series, oldest point first and test periods included."""
        arrays = {task: [_as_floats(x) for x in each] for task, each in series.items()}
        for task, each in arrays.items():
            if not each or any(values.ndim != 1 for values in each):
                raise MixpickError(f"{task.key} needs a list of one or more 1-d series")

        def load(task: Task) -> Windows:
            return Windows(replace(task, equal_windows=bool(task.equal_windows)), arrays[task])

        return cls(name, list(arrays), load)

    @staticmethod
    def open(
        path: PathLike,
        *,
        horizon: int | None = None,
        season: int | None = None,
        reading: Mapping[str, Any] | None = None,
        tasks: Sequence[str] | None = None,
        domains: Sequence[str] | None = None,
        terms: Sequence[str] | None = None,
    ) -> "Benchmark":
        """A file of series, which needs a `horizon`, or a GIFT-Eval folder, whole or in part.

        The arguments are the options of `mixpick evaluate`.
        """
        # By name, so that the reader of users' files is no part of the scorer's key.
        if Path(path).is_file():
            if tasks or domains or terms:
                raise MixpickError(f"{path} is one task: leave out --task, --domain and --term")
            return load("mixpick.benchmark.opening:open_file")(Path(path), horizon, season, reading)
        if horizon or season or reading:
            raise MixpickError(f"{path} is not a file of series: GIFT-Eval sets its own horizons")
        filters = tasks or None, domains or None, terms or None
        return load("mixpick.benchmark.opening:open_folder")(Path(path), *filters)

    @classmethod
    def in_folder(cls, origin: str, tasks: Sequence[Task], folder: PathLike) -> "Benchmark":
        dates = Path(folder, CALENDAR)
        return cls(
            origin,
            tasks,
            lambda task: load_windows(task, Path(folder)),
            lambda: read_json(dates) if dates.exists() else None,
        )

    @classmethod
    def prepared(cls, record: PathLike, folder: PathLike) -> "Benchmark":
        """The benchmark that `Origin.prepare` described in `record`."""
        described = read_json(record)
        require_format(record, described, RECORD_FORMAT_VERSION)
        origin = described["origin"]
        if own := described.get("own"):
            return cls.in_folder(own["name"], [Task(**own["task"])], folder)
        return cls.in_folder(origin, select(all_tasks(origin), described["tasks"]), folder)


def _as_floats(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values)
    return array if array.dtype == np.float32 else array.astype(float, copy=False)
