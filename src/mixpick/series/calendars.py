"""The times that follow a series' last one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mixpick.errors import MixpickError
from mixpick.series.frequency import Frequency

DAY = 86_400
SECONDS = {"D": DAY, "H": 3600, "T": 60, "S": 1}
MONTHS = {"A": 12, "Q": 3, "M": 1}
# From a month's first day to the day that dates it.
ANCHORS = {
    "end": lambda firsts: _month_ends(firsts),
    "first weekday": lambda firsts: np.busday_offset(firsts, 0, "forward"),
    "last weekday": lambda firsts: np.busday_offset(_month_ends(firsts), 0, "backward"),
}


class Calendar(NamedTuple):
    """How the times of a file go on."""

    frequency: Frequency
    stride: int | None = None
    """For a file that only counts its steps: by how much."""
    zone: str | None = None
    on_wall: bool = True
    """Whether steps follow the clock on the wall, and not UTC."""
    shift: int = 0
    """Seconds that bring a time into the day that it stands for."""
    anchor: str | int | None = None
    """The day that dates each month: a key of `ANCHORS`, or the days since its first."""

    def after(self, ends: np.ndarray, horizon: int) -> pd.Index:
        """The `horizon` times after each of `ends`, one series after the other."""
        ends, ahead = ends[:, None], np.arange(1, horizon + 1)
        if self.stride:
            return pd.Index((ends + self.stride * ahead).ravel())
        seconds = self._advance(ends, self.frequency.multiple * ahead).ravel()
        if seconds.max() >= np.datetime64("10000-01-01", "s").astype(int):
            raise MixpickError(f"{horizon:,} steps of {self.frequency} end after the year 9999")
        times = pd.DatetimeIndex(seconds.astype("datetime64[s]"))
        if self.zone is None:
            return times
        if not self.on_wall:
            return times.tz_localize("UTC").tz_convert(self.zone)
        first = np.ones(len(times), bool)
        return times.tz_localize(self.zone, ambiguous=first, nonexistent="shift_forward")

    def _advance(self, ends: np.ndarray, units: np.ndarray) -> np.ndarray:
        unit = self.frequency.unit
        if unit in SECONDS or unit == "W":
            return ends + units * SECONDS.get(unit, 7 * DAY)
        days = ((ends + self.shift) // DAY).astype("datetime64[D]")
        if unit == "B":
            later = np.busday_offset(days, units, "backward")
        else:
            later = self._in_months(days, units * MONTHS[unit])
        return ends + (later - days).astype(np.int64) * DAY

    def _in_months(self, days: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        months = days.astype("datetime64[M]")
        firsts = (months + ahead).astype("datetime64[D]")
        if isinstance(self.anchor, str):
            return ANCHORS[self.anchor](firsts)
        own = np.where(days == _month_ends(days), 30, (days - months).astype(int))
        return np.minimum(firsts + (self.anchor or own), _month_ends(firsts))


def _month_ends(days: np.ndarray) -> np.ndarray:
    return (days.astype("datetime64[M]") + 1).astype("datetime64[D]") - 1


def find_anchor(days: np.ndarray) -> str | int | None:
    """The rule that gives all of `days`, or nearly all, since holidays move a few."""
    days = np.unique(days)
    firsts = days.astype("datetime64[M]").astype("datetime64[D]")
    latest = int((days - firsts).max().astype(int))
    fits: dict[str | int, float] = {"end": np.mean(days == _month_ends(firsts))}
    fits[latest] = np.mean(days == np.minimum(firsts + latest, _month_ends(firsts)))
    fits |= {name: np.mean(days == rule(firsts)) for name, rule in ANCHORS.items()}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= 0.75 else None
