"""Ending a source's series before the test period of any benchmark series that they repeat.

A series is recognised by its name and dates, whatever its values, and by its values, whatever its
name and dates. The earlier of the two ends holds.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

_CHANGES = 10  # In a signature. Fewer would match by chance among small counts.
_HISTORY_POINTS = 4096
_MOST_PROBES = 32
_MOST_OWNERS = 16
_NEIGHBOURS = 32
_AGREEMENT = 0.9
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Tested(NamedTuple):
    """A series of a benchmark."""

    values: np.ndarray
    cut: int
    """Its test period begins at this place."""


class Calendar(NamedTuple):
    """When the history of each series of a benchmark ends, if it has dates."""

    last_times: Mapping[str, int]
    step_seconds: int


def _observed(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)] + np.float32(0)  # The sum turns -0 into 0.


def _signatures(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each run of changes, with their spacing, and the place of its last change."""
    places = np.flatnonzero(values[1:] != values[:-1]) + 1
    terms = values[places].view(np.uint32).astype(np.uint64)
    terms += np.diff(places, prepend=0).astype(np.uint64) << np.uint64(32)
    hashes = np.zeros(max(0, len(places) - _CHANGES + 1), np.uint64)
    for shift in range(_CHANGES):
        hashes = (hashes ^ hashes >> np.uint64(29)) * _MULTIPLIER + terms[shift:][: len(hashes)]
    return hashes, places[_CHANGES - 1 :]


class HeldOut:
    """Finds a benchmark's test periods in other series. Gaps are ignored on both sides."""

    def __init__(self, tested: Iterable[Tested], calendar: Calendar) -> None:
        self._calendar = calendar
        self._tails: list[Tested] = []
        self._whole: dict[int, int] = {}
        probes = []
        for values, cut in tested:
            values, cut = _observed(values), int(np.isfinite(values[:cut]).sum())
            key = hash(values.tobytes())
            self._whole[key] = min(cut, self._whole.get(key, cut))
            start = max(0, cut - _HISTORY_POINTS)
            tail = Tested(values[start:].copy(), cut - start)
            hashes, places = _probes(tail)
            probes.append((hashes, places, np.full(len(places), len(self._tails))))
            self._tails.append(tail)
        hashes, places, owners = map(np.concatenate, zip(*probes, strict=True))
        order = np.argsort(hashes, kind="stable")
        self._hashes, self._places, self._owners = hashes[order], places[order], owners[order]

    def by_date(self, name: str, values: np.ndarray, times: np.ndarray, step: int) -> np.ndarray:
        """The start of `values`. `times` are those of its observed points, `step` seconds long."""
        if name not in self._calendar.last_times:
            return values
        # A monthly total that is dated before the cut may still count days after it.
        latest = self._calendar.last_times[name] - max(0, step - self._calendar.step_seconds)
        return _first(int(times.searchsorted(latest, side="right")), values)

    def by_value(self, values: np.ndarray) -> np.ndarray:
        """The start of `values`, before every test period that it repeats."""
        observed = _observed(values)
        kept = self._whole.get(hash(observed.tobytes()), len(observed))
        hashes, places = _signatures(observed)
        firsts, lasts = (self._hashes.searchsorted(hashes, side) for side in ("left", "right"))
        for hit in np.flatnonzero((firsts < lasts) & (lasts - firsts <= _MOST_OWNERS)).tolist():
            for probe in range(firsts[hit], lasts[hit]):
                tail, place = self._tails[self._owners[probe]], int(self._places[probe])
                shift = int(places[hit]) - place
                if tail.cut + shift < kept and _agree(tail, place, observed, shift):
                    kept = max(0, tail.cut + shift)
        return values if kept == len(observed) else _first(kept, values)


def _first(count: int, values: np.ndarray) -> np.ndarray:
    """The start of `values` that ends with its `count`-th observed point."""
    return values[: np.flatnonzero(np.isfinite(values))[count - 1] + 1 if count else 0]


def _probes(tail: Tested) -> tuple[np.ndarray, np.ndarray]:
    """Some signatures from either side of the cut. One that recurs would not tell the place."""
    hashes, places = _signatures(tail.values)
    _, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
    single = np.sort(firsts[counts == 1])
    before = places[single] < tail.cut
    sides = (single[before][::-1], single[~before])
    chosen = np.concatenate([side[:: 1 + len(side) // _MOST_PROBES] for side in sides])
    return hashes[chosen], places[chosen]


def _agree(tail: Tested, place: int, values: np.ndarray, shift: int) -> bool:
    """Whether both change alike around a match. A match in the past needs no test value."""
    end = tail.cut if place < tail.cut else len(tail.values)
    start = max(0, -shift, place - _CHANGES - _NEIGHBOURS)
    stop = min(end, len(values) - shift, place + _NEIGHBOURS)
    ours, theirs = tail.values[start:stop], values[start + shift : stop + shift]
    moving = (ours[1:] != ours[:-1]) | (theirs[1:] != theirs[:-1])
    return bool((ours == theirs)[1:][moving].mean() >= _AGREEMENT)
