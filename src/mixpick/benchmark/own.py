"""A user's file as a benchmark of one task."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from mixpick.benchmark.benchmarks import CALENDAR, Benchmark
from mixpick.benchmark.evaluation import score_task
from mixpick.benchmark.leaderboard import CRPS, MASE
from mixpick.benchmark.naive import seasonal_naive
from mixpick.benchmark.season import season_of_data
from mixpick.benchmark.tasks import RECORD_FORMAT_VERSION, own_task, require_horizon
from mixpick.benchmark.windows import Windows
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.logs import logger
from mixpick.series.frequency import parse_frequency
from mixpick.series.gluonts_folders import write_dataset
from mixpick.series.grid import step_seconds
from mixpick.series.reading import OwnData, read_series
from mixpick.series.settings import ReadingOptions

FEWEST_CONTEXT_VALUES = 2  # MASE's scale needs one change.


class Calendar(NamedTuple):
    """When the history of each series ends, if it has dates."""

    last_times: dict[str, int]
    before_validation: dict[str, int]
    """The same, once the rule for test windows has been applied to that history as well."""
    step_seconds: int


class OwnBenchmark(NamedTuple):
    name: str
    """For the report: the file, the season, the horizon, and how many of its series are scored."""
    windows: Windows
    scored: list[str]
    too_short: list[str]
    calendar: Calendar
    season_from: Literal["data", "setting"]

    @property
    def benchmark(self) -> Benchmark:
        tasks = [self.windows.task]
        return Benchmark(self.name, tasks, lambda task: self.windows, self.calendar._asdict)


def read_benchmark(
    path: Path, horizon: int, options: ReadingOptions | None = None, season: int | None = None
) -> OwnBenchmark:
    require_horizon(horizon)
    data = read_series(path, options)
    series = {
        name: values
        for name, values in data.series.items()
        if np.isfinite(values[:-horizon]).sum() >= FEWEST_CONTEXT_VALUES
    }
    needed = f"{FEWEST_CONTEXT_VALUES} values before the last {horizon:,} steps"
    if not series:
        raise MixpickError(
            f"no series in {path} has {needed}: the longest has "
            f"{max(map(len, data.series.values())):,} steps of {data.freq}, so lower the horizon"
        )
    counted = f"{len(series):,} series"
    if too_short := [name for name in data.series if name not in series]:
        counted += f"; {len(too_short):,} more left out as too short"
        shown = ", ".join(map(repr, too_short[:10])) + ", …" * (len(too_short) > 10)
        logger.warning("%s: not scored, for lack of %s: %s", path, needed, shown)
    if season and season >= (longest := max(map(len, series.values())) - horizon):
        raise MixpickError(
            f"the season is {season:,}, but {path} has at most {longest:,} steps before its horizon"
        )
    task = own_task(path, horizon, data.freq)

    def before_tests(whole: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {name: x[: -task.windows(len(x)) * horizon] for name, x in whole.items()}

    pasts = before_tests(series)
    task = replace(task, season=season or season_of_data(pasts, data))
    if not season:
        logger.info("%s: season %d, from the values before the test period", path, task.season)
    windows = Windows(task, list(series.values()))
    ends = _last_times(pasts, data), _last_times(before_tests(pasts), data)
    return OwnBenchmark(
        f"{path.name} (frequency {data.freq}, season {task.season}, horizon {horizon}, {counted})",
        windows,
        list(series),
        too_short,
        Calendar(*ends, step_seconds(parse_frequency(data.freq))),
        "setting" if season else "data",
    )


def _last_times(pasts: Mapping[str, np.ndarray], data: OwnData) -> dict[str, int]:
    """A past without values ends just before its series begins."""
    counts = {name: np.isfinite(past).sum() for name, past in pasts.items() if name in data.times}
    return {name: int(data.times[name][max(n, 1) - 1] - (n == 0)) for name, n in counts.items()}


def require_unit(name: str, windows: Windows) -> None:
    """Every score is divided by seasonal naive's. Refuse a task on which that cannot be done."""
    row = score_task(seasonal_naive(), windows)["row"]
    for label, metric in (("CRPS", CRPS), ("MASE", MASE)):
        if not 0 < row[metric] < np.inf:
            raise MixpickError(
                f"{name} cannot rank models: seasonal naive's {label} on it is {row[metric]}, as "
                "when the series are constant, repeat exactly, or are all zero in the test period"
            )


def write_own(own: OwnBenchmark, folder: PathLike, record: PathLike) -> None:
    """Write the series in GIFT-Eval's layout, so that no later job needs pandas."""
    task = own.windows.task
    series = dict(zip(own.scored, own.windows.series, strict=True))
    write_dataset(Path(folder, task.folder), task.freq, series, own.windows.labels.dtype.type)
    write_json(Path(folder, CALENDAR), own.calendar._asdict())
    described = {
        "name": own.name,
        "task": asdict(task),
        "season_from": own.season_from,
        "series_too_short": own.too_short,
    }
    write_json(
        record,
        {
            "format": RECORD_FORMAT_VERSION,
            "origin": "own",
            "commit": None,
            "tasks": {task.key: len(own.windows)},
            "own": described,
        },
    )
