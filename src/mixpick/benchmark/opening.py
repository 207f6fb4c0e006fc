"""A file or a folder as a benchmark, outside any study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.registry import ORIGINS
from mixpick.benchmark.tasks import Task, all_tasks, select
from mixpick.errors import MixpickError
from mixpick.series.settings import ReadingOptions


def open_file(
    path: Path, horizon: int | None, season: int | None, reading: Mapping[str, Any] | None
) -> Benchmark:
    from mixpick.benchmark.own import read_benchmark  # It loads pandas.

    if not horizon:
        raise MixpickError(f"{path} is a file of series, so it needs --horizon")
    return read_benchmark(path, horizon, ReadingOptions.parse(reading or {}), season).benchmark


def open_folder(
    path: Path,
    names: Sequence[str] | None,
    domains: Sequence[str] | None,
    terms: Sequence[str] | None,
) -> Benchmark:
    """The selected tasks that `path` holds. Those that are asked for by name must be there."""

    def is_there(task: Task) -> bool:
        return (path / task.folder).is_dir()

    if not path.is_dir():
        raise MixpickError(f"the benchmark {path} is not a folder")
    held = {name: sum(map(is_there, all_tasks(name))) for name in ORIGINS}
    if not held[origin := max(held, key=held.__getitem__)]:
        raise MixpickError(
            f"{path} holds no data set of GIFT-Eval: expected folders such as m4_weekly or ett1/H"
        )
    selected = select(all_tasks(origin), names, domains, terms)
    present = [task for task in selected if is_there(task)]
    if not present or (names and present != selected):
        absent = dict.fromkeys(task.folder for task in selected if task not in present)
        raise MixpickError(f"{path} lacks the selected data: {', '.join(absent)}")
    return Benchmark.in_folder(origin, present, path)
