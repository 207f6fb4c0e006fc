"""The season that a user's series have, among those that their calendar allows.

Series have a season if their values differ less from those one season earlier than from those a
little more or less than a season earlier. A trend or a random walk shows no such dip.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mixpick.benchmark.tasks import season_of
from mixpick.series.frequency import Frequency, parse_frequency
from mixpick.series.reading import OwnData

_DAY = 86_400
# The steps of each unit in the hour, day, week or year, where data are apt to repeat after that.
_CYCLES = {
    "S": (3600, _DAY),
    "T": (1440, 7 * 1440),
    "H": (24, 7 * 24),
    "D": (7,),
    "B": (5,),
    "W": (52,),
    "SM": (24,),
}
_LEAST_DIP = 0.04
_STANDARD_ERRORS = 3.25
_CLEARLY_LESS = 0.9
_NEWEST_POINTS, _NEWEST_SEASONS = 2048, 8
_MOST_POINTS = 2**20


def season_of_data(pasts: Mapping[str, np.ndarray], data: OwnData) -> int:
    """`pasts` are the parts of the series of `data` that may be looked at."""
    longest = max(pasts, key=lambda name: len(pasts[name]))
    dated = longest in data.times
    others = steps_in_a_day_and_a_week(pasts[longest], data.times[longest]) if dated else []
    return choose_season(list(pasts.values()), parse_frequency(data.freq), others)


def choose_season(
    pasts: Sequence[np.ndarray], frequency: Frequency, others: Sequence[int] = ()
) -> int:
    """The shortest season that `pasts` show, or a longer one that repeats clearly better.

    If they show none it is 1, provided that this beats GIFT-Eval's season for the frequency.
    `others` are further lengths to try.
    """
    usual = season_of(frequency)
    cycles = (divmod(steps, frequency.multiple) for steps in _CYCLES.get(frequency.unit, ()))
    lengths = {usual, *others, *(steps for steps, rest in cycles if not rest)}
    longest = max(map(len, pasts))
    chosen = None
    for season in sorted(length for length in lengths if 1 < length <= longest / 2):
        rows = _newest(pasts, season)
        # A wandering level hides a pattern that the changes show. But noise gives them one of 2.
        shown = _has_season(rows, season) or (season > 3 and _has_season(np.diff(rows), season))
        if shown and (not chosen or _repeats_better(rows, season, chosen)):
            chosen = season
    if chosen or not 1 < usual <= longest / 3:
        return chosen or usual
    return 1 if _repeats_better(_newest(pasts, usual), 1, usual) else usual


def steps_in_a_day_and_a_week(values: np.ndarray, times: np.ndarray) -> list[int]:
    """As the dates of a series have them. With opening hours, its frequency does not tell."""
    places = np.flatnonzero(np.isfinite(values))
    times, found = times[: len(places)], []
    for span in (_DAY, 7 * _DAY):
        _, earlier, later = np.intersect1d(times + span, times, return_indices=True)
        if len(earlier):
            found.append(int(np.bincount(places[later] - places[earlier]).argmax()))
    return found


def _newest(pasts: Sequence[np.ndarray], season: int) -> np.ndarray:
    """The ends of some series as rows, without their drift and in units of their mean change."""
    usable = [past for past in pasts if len(past) >= 2 * season]
    width = min(max(map(len, usable)), max(_NEWEST_POINTS, _NEWEST_SEASONS * season))
    usable = usable[:: 1 + len(usable) * width // _MOST_POINTS]
    rows = np.full((len(usable), width), np.nan)
    for row, past in zip(rows, usable, strict=True):
        row[-len(past) :] = past[-width:]
    drift = _mean(rows[:, season:] - rows[:, :-season], axis=1) / season
    unit = _mean(np.abs(rows - _mean(rows, axis=1)[:, None]), axis=1)
    rows -= drift[:, None] * np.arange(width)
    change = _mean(_distances(rows, season // 2, season // 2), axis=1)
    # What is left of a straight line is rounding.
    return rows / np.where(change > 1e-5 * unit, change, np.nan)[:, None]


def _has_season(rows: np.ndarray, season: int) -> bool:
    shifts = {max(1, season // part) for part in (2, 3, 6)}
    lags = [season + sign * shift for shift in shifts for sign in (-1, 1)]
    around = sum(_distances(rows, lag, max(lags)) for lag in lags) / len(lags)
    # Series may move together, so it is the times that count as observations.
    dips = _mean(around - _distances(rows, season, max(lags)), axis=0)
    dips = dips[np.isfinite(dips)]
    if len(dips) < max(4, season // 2):
        return False
    # Neighbouring times are alike in a smooth series, and then count as fewer.
    centred = dips - dips.mean()
    alike = np.clip(centred[1:] @ centred[:-1] / (centred @ centred or 1), 0, 0.99)
    error = dips.std() * np.sqrt((1 + alike) / (1 - alike) / len(dips))
    return bool(dips.mean() > max(_LEAST_DIP * _mean(np.ravel(around)), _STANDARD_ERRORS * error))


def _repeats_better(rows: np.ndarray, lag: int, other: int) -> bool:
    ours, theirs = (_mean(_distances(rows, each, max(lag, other)).ravel()) for each in (lag, other))
    return bool(ours < _CLEARLY_LESS * theirs)


def _distances(rows: np.ndarray, lag: int, first: int) -> np.ndarray:
    """How far each value from column `first` on is from that `lag` steps earlier."""
    return np.abs(rows[:, first:] - rows[:, first - lag : -lag])


def _mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """`np.nanmean`, without its warning where there is no value."""
    counts = np.isfinite(values).sum(axis)
    return np.nansum(values, axis) / np.where(counts, counts, np.nan)
