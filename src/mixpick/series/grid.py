"""The frequency of a table's times, and each row's step on that regular grid."""

from typing import NamedTuple

import numpy as np

from mixpick.errors import MixpickError
from mixpick.series.calendars import DAY, MONDAY, WEEK, Calendar, find_anchor, half_months
from mixpick.series.frequency import STEP, Frequency, parse_frequency
from mixpick.series.tables import Table
from mixpick.series.times import Times

_HOUR = 3600
# Each unit as a number of ticks, the largest unit first.
_UNITS = {
    "seconds": {"D": DAY, "H": _HOUR, "T": 60, "S": 1, STEP: 1},
    "weekdays": {"B": 1},
    "days": {"W": 7, "D": 1},
    "half months": {"SM": 1},
    "months": {"A": 12, "Q": 3, "M": 1},
}
_TICKS = {unit: tick for tick, units in _UNITS.items() for unit in units}
_STRAY_FACTOR, _STRAY_STEPS = 5, 100


class Grid(NamedTuple):
    calendar: Calendar
    steps: np.ndarray
    """For each row. The rows of a series are as many steps apart as their times are."""


def step_seconds(frequency: Frequency) -> int:
    """The longest that a step lasts."""
    tick = _TICKS[frequency.unit]
    seconds = {"seconds": 1, "half months": 17 * DAY, "months": 31 * DAY}.get(tick, DAY)
    return frequency.multiple * _UNITS[tick][frequency.unit] * seconds


def lay_on_grid(
    table: Table, times: Times, series: np.ndarray, valued: np.ndarray, freq: str | None
) -> Grid:
    """The rows are sorted by `series`, and then by time. Those that are `valued` hold a value."""
    follows = series[1:] == series[:-1]
    gaps = np.diff(times.instants)[follows]
    if times.fractions and not gaps.all():
        row = np.flatnonzero(follows)[gaps.argmin()]
        raise table.error(
            row + 1,
            f"it lies in the same second as row {table.rows[row]}, and steps under a second are "
            "not supported: resample the series, or number the steps and set `freq` to step",
        )
    _refuse_duplicates(table, times.instants, follows, "the same time as")
    if freq is None and not (times.dated and follows.any()):
        cause = "no series has two times" if times.dated else "its times are plain numbers"
        raise MixpickError(
            f"{table.path} does not show its frequency, since {cause}: check its columns, or set "
            f"the reading option `freq`{'' if times.dated else ', to step if it has none'}"
        )
    if freq is None:
        grid = _infer(table, times, follows, gaps)
    elif times.dated:
        grid = _bin(table, times, parse_frequency(freq))
    else:
        stride = max(1, int(np.gcd.reduce(gaps)))
        grid = Grid(Calendar(parse_frequency(freq), stride), times.instants // stride)
    frequency = grid.calendar.frequency
    _refuse_duplicates(table, grid.steps, follows, f"a time in the same {frequency} step as")
    if freq is None and _TICKS[frequency.unit] == "seconds":
        grid = _in_opening_hours(grid, times, follows, valued) or grid
    _refuse_stray(table, grid.steps, follows)
    return grid


def _refuse_duplicates(table: Table, ticks: np.ndarray, follows: np.ndarray, what: str) -> None:
    for row in np.flatnonzero(follows & (np.diff(ticks) <= 0)):
        raise table.error(
            row + 1,
            f"it has {what} row {table.rows[row]}, in the same series. If they are different "
            "series, set the reading option `id_columns`; if another column has the whole time, "
            "`time_column`; and if the clocks went back, `time_zone`. If another column has the "
            "rest of the time, join the two. Otherwise delete or add up the duplicates",
        )


def _refuse_stray(table: Table, steps: np.ndarray, follows: np.ndarray) -> None:
    gaps = np.diff(steps) * follows
    if gaps.max(initial=0) <= _STRAY_STEPS:
        return
    row = int(gaps.argmax())
    before, after = (steps <= steps[row]).sum(), (steps > steps[row]).sum()
    factor = 1 if min(before, after) == 1 else _STRAY_FACTOR
    if gaps[row] > factor * (np.ptp(steps) - gaps[row]):
        stray, other = (row, row + 1) if before < after else (row + 1, row)
        raise table.error(
            stray,
            f"its time is {gaps.max():,} steps away from that of row {table.rows[other]}, which "
            "is more than the rest of the file spans: correct it, or delete the row",
        )


def _shift(local: np.ndarray) -> int:
    """A local time that was saved in UTC moves by an hour with daylight saving.

    It stands for the nearest midnight, unless it keeps to weekdays as a market's close does.
    """
    if np.ptp((local + DAY // 2) % DAY) != _HOUR:
        return 0
    return 0 if np.ptp(local % DAY) == _HOUR and np.is_busday(_days(local, 0)).all() else DAY // 2


def _days(local: np.ndarray, shift: int) -> np.ndarray:
    return ((local + shift) // DAY).astype("datetime64[D]")


def _ticks(days: np.ndarray, tick: str) -> np.ndarray:
    if tick == "half months":
        return half_months(days)[0]
    if tick == "months":
        return days.astype("datetime64[M]").astype(np.int64)
    return np.busday_count(MONDAY, days) if tick == "weekdays" else (days - MONDAY).astype(int)


def _by_seconds(times: Times, frequency: Frequency, on_wall: bool = False) -> Grid:
    moves = not (times.zone or on_wall or np.array_equal(times.instants, times.local))
    calendar = Calendar(frequency, zone="UTC" if moves else times.zone, on_wall=on_wall)
    return Grid(calendar, (times.local if on_wall else times.instants) // step_seconds(frequency))


def _bin(table: Table, times: Times, frequency: Frequency) -> Grid:
    if frequency.unit == STEP:
        raise MixpickError(f"{table.path} has dates, so its `freq` cannot be step")
    if (tick := _TICKS[frequency.unit]) == "seconds":
        return _by_seconds(times, frequency)
    days = _days(times.local, shift := _shift(times.local))
    for row in np.flatnonzero(~np.is_busday(days)) if tick == "weekdays" else ():
        raise table.error(row, "it falls on a weekend, but the reading option `freq` is B")
    return _by_days(times, frequency, days, shift, _ticks(days, tick))


def _by_days(
    times: Times, frequency: Frequency, days: np.ndarray, shift: int, ticks: np.ndarray
) -> Grid:
    calendar = Calendar(frequency, None, times.zone, True, shift, find_anchor(days, frequency))
    step = frequency.multiple * _UNITS[_TICKS[frequency.unit]][frequency.unit]
    return Grid(calendar, ticks // step)


def _usual_step(gaps: np.ndarray) -> int:
    """The commonest gap or, where most steps are missing, a common one that divides all."""
    sizes, counts = np.unique(gaps, return_counts=True)
    divides = sizes[0] > 0 and not (sizes % sizes[0]).any()
    common = counts[0] >= counts.max() / 4 and (counts[0] > 1 or counts.max() == 1)
    return max(1, int(sizes[0] if divides and common else sizes[counts.argmax()]))


def _kind_of_tick(days: np.ndarray, follows: np.ndarray) -> str:
    gaps = np.diff(days).astype(int)[follows]
    step = _usual_step(gaps)
    if step == 1:
        return "weekdays" if np.is_busday(days).all() and gaps.max() > 2 else "days"
    months = days.astype("datetime64[M]")
    is_end = (days + 1).astype("datetime64[M]") != months
    dating = np.unique(np.where(is_end, 30, (days - months).astype(int)))
    if len(dating) == 2 and 13 <= np.ptp(dating) <= 17 and 13 <= gaps.min() <= 18:
        return "half months" if (gaps % step).any() else "days"
    if step < 28:
        return "days"
    same_day = np.ptp(days - months).astype(int) == 0
    return "months" if same_day or is_end.all() or (gaps % step).any() else "days"


def _infer(table: Table, times: Times, follows: np.ndarray, gaps: np.ndarray) -> Grid:
    if _usual_step(gaps) < DAY - 2 * _HOUR:
        # Steps of several hours may follow the wall clock through a change of daylight saving.
        tick, clocks = "seconds", [times.instants, times.local]
    else:
        days = _days(times.local, shift := _shift(times.local))
        clocks = [_ticks(days, tick := _kind_of_tick(days, follows))]
    for on_wall, ticks in enumerate(clocks):
        step = _usual_step(np.diff(ticks)[follows])
        unit, size = next((u, size) for u, size in _UNITS[tick].items() if step % size == 0)
        frequency = Frequency(step // size, unit)
        off_grid = np.flatnonzero(follows & (np.diff(ticks) % step != 0))
        if not len(off_grid) and tick == "seconds":
            return _by_seconds(times, frequency, bool(on_wall))
        if not len(off_grid):
            return _by_days(times, frequency, days, shift, ticks)
    raise table.error(
        off_grid[0] + 1,
        f"the usual step is {frequency}, but this time is no whole number of steps after that of "
        f"row {table.rows[off_grid[0]]}: correct it, or set the reading option `freq`",
    )


def _in_opening_hours(
    grid: Grid, times: Times, follows: np.ndarray, valued: np.ndarray
) -> Grid | None:
    """A grid without the times of the week that never have a value, as weekdays lack weekends."""
    step = step_seconds(grid.calendar.frequency)
    if DAY % step or not valued.any():
        return None
    ticks = (times.local - MONDAY.astype(int) * DAY) // step
    slots, seen = WEEK // step, ticks[valued]
    is_open = np.bincount(seen % slots, minlength=slots).reshape(7, -1) > 0
    if is_open.mean() > 7 / 8 or len(np.unique(seen // (slots // 7))) < 3:
        return None
    seen = np.unique(seen)
    weeks = np.ptp(seen) / slots
    days = is_open.any(axis=1) | ((np.arange(7) < 5) & (weeks < 2)) | (weeks < 3 / 7)
    if weeks < 1:  # A weekend is closed only if the data run across it.
        days |= seen[0] // slots == seen[-1] // slots
    # Each day may keep its own hours, if weeks that are all but complete show them.
    patterns = [(is_open, 0.95)] * bool(weeks > 2.5) + [(np.outer(days, is_open.any(axis=0)), 0.6)]
    for pattern, full in patterns:
        before: np.ndarray = np.cumsum(pattern) - pattern.ravel()
        first, last = (seen[[0, -1]] // slots) * pattern.sum() + before[seen[[0, -1]] % slots]
        if pattern.mean() <= 7 / 8 and len(seen) >= full * (last - first + 1):
            steps = (ticks // slots) * pattern.sum() + before[ticks % slots]
            if (follows & valued[:-1] & (np.diff(steps) <= 0)).any():
                return None  # The hour that clocks repeat is open.
            return Grid(Calendar(grid.calendar.frequency, zone=times.zone, hours=pattern), steps)
    return None
