"""Getting a benchmark's data onto the disk and checking them, before any model needs them."""

from collections.abc import Sequence
from pathlib import Path

from mixpick.benchmark.tasks import (
    GIFT_EVAL_REPOSITORY,
    RECORD_FORMAT_VERSION,
    all_tasks,
    folders_of,
    select,
)
from mixpick.benchmark.windows import load_windows
from mixpick.corpus.hub import download_folder, pin
from mixpick.corpus.saved import STATE
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.logs import progress


def record_benchmark(
    origin: str, keys: Sequence[str], folder: PathLike, record: PathLike, commit: str | None = None
) -> None:
    """Check that `folder` holds the tasks whole, and list them in `record`."""
    tasks = select(all_tasks(origin), keys)
    if not Path(folder).is_dir():
        raise MixpickError(f"the benchmark's folder {folder} does not exist")
    if absent := [name for name in folders_of(tasks) if not Path(folder, name, STATE).is_file()]:
        raise MixpickError(
            f"{folder} lacks {len(absent)} of the data sets that the study is scored on: "
            f"{', '.join(absent)}. Complete it, or choose tasks with benchmark.tasks"
        )
    forecasts = {task.key: len(load_windows(task, Path(folder))) for task in tasks}
    write_json(
        record,
        {"format": RECORD_FORMAT_VERSION, "origin": origin, "commit": commit, "tasks": forecasts},
    )


def download_gift_eval(keys: Sequence[str], revision: str, record: PathLike) -> None:
    """Download the data of these tasks, apart from the files that an earlier download finished."""
    snapshot = pin(GIFT_EVAL_REPOSITORY, revision)
    into = download_folder(GIFT_EVAL_REPOSITORY, revision)
    files = [
        file
        for folder in folders_of(select(all_tasks("gift-eval"), keys))
        for file in (*snapshot.arrow_files(folder), f"{folder}/{STATE}")
    ]
    with progress("downloading GIFT-Eval", len(files), "files") as meter:
        for file in files:
            snapshot.fetch(file, into)
            meter.update()
    record_benchmark("gift-eval", keys, into, record, snapshot.commit)
