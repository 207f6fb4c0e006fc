"""The times that follow a series' last one."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mixpick.errors import MixpickError
from mixpick.series.frequency import Frequency

DAY, WEEK = 86_400, 7 * 86_400
MONDAY = np.datetime64("1970-01-05")
SECONDS = {"W": WEEK, "D": DAY, "H": 3600, "T": 60, "S": 1}
MONTHS = {"A": 12, "Q": 3, "M": 1}
# From a month's first day to the day that dates it.
ANCHORS: dict[str, Callable[[np.ndarray], Any]] = {
    "end": lambda firsts: _month_ends(firsts),
    "first weekday": lambda firsts: np.busday_offset(firsts, 0, "forward"),
    "last weekday": lambda firsts: np.busday_offset(_month_ends(firsts), 0, "backward"),
}


class Calendar(NamedTuple):
    """How the times of a file continue."""

    frequency: Frequency
    stride: int | None = None
    """For a file that only counts its steps: by how much."""
    zone: str | None = None
    on_wall: bool = True
    """Whether steps follow the clock on the wall, and not UTC."""
    shift: int = 0
    """Seconds that bring a time into the day that it stands for."""
    anchor: str | int | tuple[int, int] | None = None
    """The day that dates each month or half: a key of `ANCHORS`, or the days since the first."""
    hours: np.ndarray | None = None
    """With opening hours: which steps are open, of shape (7 days from Monday, steps of a day)."""

    @classmethod
    def starting(cls, frequency: Frequency, starts: np.ndarray, zone: str | None) -> Self:
        """For series of which only the first time is known."""
        anchor = find_anchor((starts // DAY).astype("datetime64[D]"), frequency)
        return cls(frequency, None, zone, SECONDS.get(frequency.unit, DAY) >= DAY, 0, anchor)

    def open_steps(self) -> tuple[int, int] | None:
        if self.hours is None:
            return None
        days = self.hours.sum(axis=1)
        return int(np.bincount(days[days > 0]).argmax()), int(days.sum())

    def after(self, ends: np.ndarray, ahead: np.ndarray) -> pd.Index:
        """The times that lie `ahead` steps after each of `ends`, one series after the other."""
        ends = ends[:, None]
        if self.stride:
            return pd.Index((ends + self.stride * ahead).ravel())
        seconds = self.advance(ends, ahead).ravel()
        if seconds.max() >= np.datetime64("10000-01-01", "s").astype(int):
            raise MixpickError(f"{len(ahead):,} steps of {self.frequency} end after the year 9999")
        return self.dated(seconds)

    def dated(self, seconds: np.ndarray) -> pd.DatetimeIndex:
        times = pd.DatetimeIndex(seconds.astype("datetime64[s]"))
        if self.zone is None:
            return times
        if not self.on_wall:
            return times.tz_localize("UTC").tz_convert(self.zone)
        first = np.ones(len(times), bool)
        return times.tz_localize(self.zone, ambiguous=first, nonexistent="shift_forward")

    def advance(self, ends: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The times that lie `steps` after `ends`."""
        unit, units = self.frequency.unit, self.frequency.multiple * steps
        if self.hours is not None:
            step, slots = WEEK // self.hours.size, np.flatnonzero(self.hours)
            now = (ends - MONDAY.astype(int) * DAY) % WEEK // step
            weeks, slot = np.divmod(slots.searchsorted(now) + steps, len(slots))
            return ends + weeks * WEEK + (slots[slot] - now) * step
        if unit in SECONDS:
            return ends + units * SECONDS[unit]
        days = ((ends + self.shift) // DAY).astype("datetime64[D]")
        if unit == "B":
            later = np.busday_offset(days, units, "backward")
        elif isinstance(self.anchor, tuple):
            months = days.astype("datetime64[M]")
            second = 2 * (days - months).astype(int) > sum(self.anchor)
            ahead, half = np.divmod(second + units, 2)
            firsts = (months + ahead).astype("datetime64[D]")
            later = np.minimum(firsts + np.array(self.anchor)[half], _month_ends(firsts))
        else:
            later = self._in_months(days, units * MONTHS[unit])
        return ends + (later - days).astype(np.int64) * DAY

    def _in_months(self, days: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        months = days.astype("datetime64[M]")
        firsts = (months + ahead).astype("datetime64[D]")
        if isinstance(self.anchor, str):
            return ANCHORS[self.anchor](firsts)
        day = np.array(self.anchor) if self.anchor else _in_month(days)
        return np.minimum(firsts + day, _month_ends(firsts))


def _month_ends(days: np.ndarray) -> np.ndarray:
    return (days.astype("datetime64[M]") + 1).astype("datetime64[D]") - 1


def _in_month(days: np.ndarray) -> np.ndarray:
    """Days since the first of the month. Its last day counts as 30, whatever its length."""
    return np.where(days == _month_ends(days), 30, (days - days.astype("M8[M]")).astype(int))


def half_months(days: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """Each day's half month since 1970, and the usual days of the two, counted from the first."""
    months = days.astype("datetime64[M]")
    day = _in_month(days)
    if np.ptp(day) < 8:  # Only one of the two is known.
        return 2 * months.astype(int) + (day > 13), (14, 30) if day.max() > 20 else (0, 14)
    second = 2 * day > day.min() + day.max()
    first, last = (int(np.bincount(day[half]).argmax()) for half in (~second, second))
    return 2 * months.astype(int) + second, (first, last)


def find_anchor(days: np.ndarray, frequency: Frequency) -> str | int | tuple[int, int] | None:
    """The rule that gives all of `days`, or nearly all, since holidays move a few."""
    if frequency.unit not in MONTHS:
        return half_months(days)[1] if frequency.unit == "SM" else None
    days = np.unique(days)
    firsts = days.astype("datetime64[M]").astype("datetime64[D]")
    latest = int((days - firsts).max().astype(int))
    fits: dict[str | int, float] = {"end": np.mean(days == _month_ends(firsts))}
    fits[latest] = np.mean(days == np.minimum(firsts + latest, _month_ends(firsts)))
    fits |= {name: np.mean(days == rule(firsts)) for name, rule in ANCHORS.items()}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= 0.75 else None
