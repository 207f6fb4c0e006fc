"""The frequency of a table's times, and each row's step on that regular grid."""

from typing import NamedTuple

import numpy as np

from mixpick.errors import MixpickError
from mixpick.series.calendars import MONTHS, Calendar, find_anchor
from mixpick.series.frequency import Frequency, parse_frequency
from mixpick.series.tables import Table
from mixpick.series.times import Times

_HOUR, _DAY = 3600, 86_400
# Each unit as a number of ticks, the largest unit first.
_UNITS = {
    "seconds": {"D": _DAY, "H": _HOUR, "T": 60, "S": 1},
    "weekdays": {"B": 1},
    "days": {"W": 7, "D": 1},
    "months": {"A": 12, "Q": 3, "M": 1},
}
_TICKS = {unit: tick for tick, units in _UNITS.items() for unit in units}
_MONDAY = np.datetime64("1970-01-05")
_STRAY_FACTOR, _STRAY_STEPS = 5, 100


class Grid(NamedTuple):
    frequency: Frequency
    steps: np.ndarray
    """For each row. The rows of a series are as many steps apart as their times are."""
    on_wall: bool = True


def step_seconds(frequency: Frequency) -> int:
    """The longest that a step lasts."""
    tick = _TICKS[frequency.unit]
    seconds = {"seconds": 1, "months": 31 * _DAY}.get(tick, _DAY)
    return frequency.multiple * _UNITS[tick][frequency.unit] * seconds


def lay_on_grid(table: Table, times: Times, series: np.ndarray, freq: str | None) -> Grid:
    """The rows are sorted by `series`, and then by time."""
    follows = series[1:] == series[:-1]
    _refuse_duplicates(table, times.instants, follows, "the same time as")
    if freq is None and not (times.dated and follows.any()):
        cause = "no series has two times" if times.dated else "its times are plain numbers"
        raise MixpickError(
            f"{table.path} does not show its frequency, since {cause}: "
            "check its columns, or set the reading option `freq`"
        )
    if freq is None:
        grid = _infer(table, times, follows)
    elif times.dated:
        grid = _bin(table, times, parse_frequency(freq))
    else:
        step = max(1, int(np.gcd.reduce(np.diff(times.instants)[follows])))
        grid = Grid(parse_frequency(freq), times.instants // step)
    _refuse_duplicates(table, grid.steps, follows, f"a time in the same {grid.frequency} step as")
    _refuse_stray(table, grid.steps, follows)
    return grid


def calendar_of(times: Times, grid: Grid, series: np.ndarray) -> Calendar:
    if not times.dated:
        stride = np.gcd.reduce(np.diff(times.instants)[series[1:] == series[:-1]])
        return Calendar(grid.frequency, stride=max(1, int(stride)))
    if not grid.on_wall:
        zone = times.zone or (None if np.array_equal(times.instants, times.local) else "UTC")
        return Calendar(grid.frequency, zone=zone, on_wall=False)
    days = _days(times)
    shift = _DAY // 2 * bool((days.astype(np.int64) != times.local // _DAY).any())
    anchor = find_anchor(days) if grid.frequency.unit in MONTHS else None
    return Calendar(grid.frequency, zone=times.zone, shift=shift, anchor=anchor)


def _refuse_duplicates(table: Table, ticks: np.ndarray, follows: np.ndarray, what: str) -> None:
    for row in np.flatnonzero(follows & (np.diff(ticks) <= 0)):
        raise table.error(
            row + 1,
            f"it has {what} row {table.rows[row]}, in the same series. If they are different "
            "series, set the reading option `id_columns`, and if the clocks went back, "
            "`time_zone`. Otherwise delete or add up the duplicates",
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


def _days(times: Times) -> np.ndarray:
    """A local time that was saved in UTC moves by an hour with daylight saving.

    It stands for the nearest midnight, unless it keeps to weekdays as a market's close does.
    """
    days = (times.local // _DAY).astype("datetime64[D]")
    half_a_day_later = times.local + _DAY // 2
    if np.ptp(half_a_day_later % _DAY) != _HOUR:
        return days
    if np.ptp(times.local % _DAY) == _HOUR and np.is_busday(days).all():
        return days
    return (half_a_day_later // _DAY).astype("datetime64[D]")


def _ticks(times: Times, tick: str) -> np.ndarray:
    if tick == "seconds":
        return times.instants
    days = _days(times)
    if tick == "months":
        return days.astype("datetime64[M]").astype(np.int64)
    return np.busday_count(_MONDAY, days) if tick == "weekdays" else (days - _MONDAY).astype(int)


def _bin(table: Table, times: Times, frequency: Frequency) -> Grid:
    if frequency.unit == "B":
        for row in np.flatnonzero(~np.is_busday(_days(times))):
            raise table.error(row, "it falls on a weekend, but the reading option `freq` is B")
    tick = _TICKS[frequency.unit]
    step = frequency.multiple * _UNITS[tick][frequency.unit]
    return Grid(frequency, _ticks(times, tick) // step, tick != "seconds")


def _usual_step(gaps: np.ndarray) -> int:
    """The commonest gap or, where most steps are missing, a common one that divides all."""
    sizes, counts = np.unique(gaps, return_counts=True)
    divides = sizes[0] > 0 and not (sizes % sizes[0]).any()
    common = counts[0] >= counts.max() / 4 and (counts[0] > 1 or counts.max() == 1)
    return max(1, int(sizes[0] if divides and common else sizes[counts.argmax()]))


def _kind_of_tick(times: Times, follows: np.ndarray) -> str:
    if _usual_step(np.diff(times.instants)[follows]) < _DAY - 2 * _HOUR:
        return "seconds"
    days = _days(times)
    gaps = np.diff(days).astype(int)[follows]
    step = _usual_step(gaps)
    if step == 1:
        return "weekdays" if np.is_busday(days).all() and gaps.max() > 2 else "days"
    if step < 28:
        return "days"
    months = days.astype("datetime64[M]")
    same_day = np.ptp(days - months).astype(int) == 0
    month_ends = ((days + 1).astype("datetime64[M]") != months).all()
    return "months" if same_day or month_ends or (gaps % step).any() else "days"


def _infer(table: Table, times: Times, follows: np.ndarray) -> Grid:
    tick = _kind_of_tick(times, follows)
    # Steps of several hours may follow the wall clock through a change of daylight saving.
    for again, ticks in enumerate([_ticks(times, tick), *[times.local] * (tick == "seconds")]):
        step = _usual_step(np.diff(ticks)[follows])
        unit, size = next((u, size) for u, size in _UNITS[tick].items() if step % size == 0)
        frequency = Frequency(step // size, unit)
        off_grid = np.flatnonzero(follows & (np.diff(ticks) % step != 0))
        if not len(off_grid):
            return Grid(frequency, ticks // step, tick != "seconds" or bool(again))
    raise table.error(
        off_grid[0] + 1,
        f"the usual step is {frequency}, but this time is no whole number of steps after that of "
        f"row {table.rows[off_grid[0]]}: correct it, or set the reading option `freq`",
    )
