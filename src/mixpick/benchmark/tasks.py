"""The tasks of each benchmark. A table lists the data sets, and GIFT-Eval's rules give the rest."""

import csv
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mixpick.benchmark.registry import origin_of
from mixpick.errors import MixpickError, unknown
from mixpick.series.frequency import Frequency, parse_frequency
from mixpick.series.settings import DOMAIN

RECORD_FORMAT_VERSION = 1
"""Of the file that lists the tasks of a study."""
TERMS = {"short": 1, "medium": 10, "long": 15}
"""How many times the short horizon each term is."""
_SHORT_HORIZONS = {"S": 60, "T": 48, "H": 48, "D": 30, "W": 8, "M": 12}
# The benchmark gives daily and weekly data no season.
_SEASONS = {"S": 3600, "T": 1440, "H": 24, "B": 5, "M": 12, "Q": 4}
_MOST_WINDOWS = 20
MAX_HORIZON = 65_536


@dataclass(frozen=True)
class Task:
    """One data set at one frequency and horizon. `season` is the lag of seasonal naive and MASE."""

    key: str
    """`<data set>/<frequency>/<term>`, as on the leaderboard."""
    folder: str
    freq: str
    term: str
    domain: str
    horizon: int
    season: int
    competition: bool = False
    """A competition holds out one window, whatever the length of its series."""
    equal_windows: bool | None = None
    """Whether every series has only as many test windows as the shortest, as in GIFT-Eval. If it
    is not set they have, except in `Benchmark.from_series`."""

    def windows(self, length: int) -> int:
        """How many test windows cover a tenth of a series of this length."""
        if self.competition:
            return 1
        # In floating point, as the benchmark does it: the two differ at some exact multiples.
        return min(max(1, math.ceil(0.1 * length / self.horizon)), _MOST_WINDOWS)


def season_of(frequency: Frequency) -> int:
    """The lag of seasonal naive and of MASE's scale.

    >>> [season_of(parse_frequency(alias)) for alias in ("10S", "15min", "D", "7H")]
    [360, 96, 1, 1]
    """
    season, remainder = divmod(_SEASONS.get(frequency.unit, 1), frequency.multiple)
    return 1 if remainder else season


@cache
def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def _dataset_name(folder: str) -> str:
    name = folder.split("/")[0].lower()
    return name.removesuffix("_with_missing").replace("saugeenday", "saugeen")


def all_tasks(origin: str) -> list[Task]:
    return origin_of(origin).all_tasks()


def tasks_of_table(path: Path) -> list[Task]:
    tasks = []
    for row in read_table(path):
        frequency = parse_frequency(row["freq"])
        horizon = int(row["competition_horizon"] or _SHORT_HORIZONS[frequency.unit])
        tasks += [
            Task(
                key=f"{_dataset_name(row['folder'])}/{frequency}/{term}",
                folder=row["folder"],
                freq=str(frequency),
                term=term,
                domain=row["domain"],
                horizon=horizon * TERMS[term],
                season=int(row.get("season") or season_of(frequency)),
                competition=bool(row["competition_horizon"]),
                equal_windows=True,
            )
            for term in row["terms"].split()
        ]
    return tasks


def require_horizon(horizon: int) -> None:
    if not 1 <= horizon <= MAX_HORIZON:
        raise MixpickError(f"horizon must be from 1 to {MAX_HORIZON:,}, got {horizon:,}")


def own_task(path: Path, horizon: int, freq: str = "", season: int = 1) -> Task:
    """The one task of a user's file. Its key needs no frequency or season, which reading tells."""
    term = f"h{horizon}"
    # A spreadsheet would run a name that begins with = or + as a formula.
    name = path.stem.lstrip("=+-@ \t") or "data"
    return Task(
        f"{name}/own/{term}", "series", freq, term, DOMAIN, horizon, season, equal_windows=False
    )


def select(
    tasks: Sequence[Task],
    names: Sequence[str] | None = None,
    domains: Sequence[str] | None = None,
    terms: Sequence[str] | None = None,
) -> list[Task]:
    """The tasks that pass every filter that is not None.

    A name is a task's key, or its first one or two parts.

    >>> [task.key for task in select(all_tasks("gift-eval"), ["ett1/H"], terms=["long"])]
    ['ett1/H/long']
    """
    filters = {
        "task": (names, _names),
        "domain": (domains, lambda task: [task.domain]),
        "term": (terms, lambda task: [task.term]),
    }
    chosen = list(tasks)
    for kind, (wanted, labels_of) in filters.items():
        if wanted is None:
            continue
        choices = dict.fromkeys(label for task in tasks for label in labels_of(task))
        for label in wanted:
            if label not in choices:
                raise unknown(kind, label, choices)
        chosen = [task for task in chosen if set(labels_of(task)) & set(wanted)]
    if not chosen:
        given = (f"{kind}s {list(f[0])}" for kind, f in filters.items() if f[0] is not None)
        raise MixpickError(f"no task matches {' and '.join(given)}")
    return chosen


def _names(task: Task) -> list[str]:
    dataset, frequency, _ = task.key.split("/")
    return [dataset, f"{dataset}/{frequency}", task.key]


def folders_of(tasks: Iterable[Task]) -> list[str]:
    return list(dict.fromkeys(task.folder for task in tasks))
