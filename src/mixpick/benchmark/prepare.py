"""Checking a benchmark's data on the disk, before any model needs them."""

from collections.abc import Sequence
from pathlib import Path

from mixpick.benchmark.tasks import RECORD_FORMAT_VERSION, Task, folders_of
from mixpick.benchmark.windows import load_windows
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.series.gluonts_folders import STATE


def require_tasks(tasks: Sequence[Task], folder: PathLike) -> None:
    if not Path(folder).is_dir():
        raise MixpickError(f"the benchmark's folder {folder} does not exist")
    if absent := [name for name in folders_of(tasks) if not Path(folder, name, STATE).is_file()]:
        raise MixpickError(
            f"{folder} lacks {len(absent)} of the data sets that the study is scored on: "
            f"{', '.join(absent)}. Complete it, or choose tasks with benchmark.tasks"
        )


def record_benchmark(
    origin: str,
    tasks: Sequence[Task],
    folder: PathLike,
    record: PathLike,
    commit: str | None = None,
) -> None:
    """Check that `folder` holds the tasks whole, and list them in `record`."""
    require_tasks(tasks, folder)
    forecasts = {task.key: len(load_windows(task, Path(folder))) for task in tasks}
    write_json(
        record,
        {"format": RECORD_FORMAT_VERSION, "origin": origin, "commit": commit, "tasks": forecasts},
    )
