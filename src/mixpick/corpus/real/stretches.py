"""Windows from series that may be short, few and full of gaps."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mixpick.series.gaps import fill_gaps

SHORTEST_SERIES = 16
LONGEST_FILLED_GAP = 32
_SHORTEST_STRETCH = 32


class Piece(NamedTuple):
    """A part of a series that begins and ends with a value, and has its short gaps filled."""

    name: str
    offset: int
    values: np.ndarray


def pieces_of(series: Mapping[str, np.ndarray]) -> Iterator[Piece]:
    """Split at long gaps, which filling would turn into flat lines. Short parts are left out."""
    for name, values in series.items():
        known = np.flatnonzero(np.isfinite(values))
        breaks = np.flatnonzero(np.diff(known) > LONGEST_FILLED_GAP + 1) + 1
        for first, stop in pairwise([0, *breaks.tolist(), len(known)]):
            if stop - first >= SHORTEST_SERIES:
                start, end = int(known[first]), int(known[stop - 1]) + 1
                yield Piece(name, start, fill_gaps(values[start:end]))


class Stretches(NamedTuple):
    """One entry for each window."""

    piece: np.ndarray
    start: np.ndarray
    size: np.ndarray


def separate_supply(sizes: np.ndarray, length: int) -> np.ndarray:
    """How many windows that do not overlap each piece has. A short one is a window as it is."""
    return np.maximum(1, sizes // length)


def separate(sizes: np.ndarray, length: int, count: int, random: np.random.Generator) -> Stretches:
    """A uniform sample of the windows that lie back to back at the end of each piece."""
    edges = np.cumsum(separate_supply(sizes, length))
    chosen = np.sort(random.choice(edges[-1], count, replace=False))
    piece = edges.searchsorted(chosen, side="right")
    size = np.minimum(sizes[piece], length)
    return Stretches(piece, sizes[piece] - (edges[piece] - chosen) * size, size)


def overlapping(
    sizes: np.ndarray, length: int, count: int, random: np.random.Generator
) -> Stretches:
    """Each piece gives windows in proportion to its points."""
    quotas = np.diff(np.cumsum([0, *sizes]) * count // sizes.sum())
    drawn = [
        _varied(int(sizes[piece]), length, int(quotas[piece]), random)
        for piece in np.flatnonzero(quotas)
    ]
    start, size = map(np.concatenate, zip(*drawn, strict=True))
    return Stretches(np.repeat(np.arange(len(sizes)), quotas), start, size)


def _varied(
    points: int, length: int, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The longest different stretches, down to half of the longest. Only then do they repeat."""
    longest = min(points, length)
    shortest = min(longest, max(_SHORTEST_STRETCH, longest // 2))
    sizes = np.arange(longest, shortest - 1, -1)
    edges = np.cumsum([0, *(points - sizes + 1)])
    supply = edges[min(int(edges.searchsorted(count)), len(sizes))]
    chosen = np.resize(random.choice(supply, min(supply, count), replace=False), count)
    level = edges.searchsorted(chosen, side="right") - 1
    return chosen - edges[level], sizes[level]


def read_stretches(pieces: Sequence[Piece], stretches: Stretches, length: int) -> np.ndarray:
    """Float32 windows of shape (count, length), with NaN on the right of the short ones.

    One whose level is so high that float32 would blur its changes is lowered to begin at zero.
    """
    windows = np.full((len(stretches.piece), length), np.nan, np.float32)
    for window, piece, start, size in zip(windows, *map(np.ndarray.tolist, stretches), strict=True):
        values = pieces[piece].values[start : start + size]
        window[:size] = values - values[0] if _is_blurred(values) else values
    return windows


def _is_blurred(values: np.ndarray) -> bool:
    """Whether rounding to float32 errs by more than a tenth of the mean change."""
    error = np.abs(values.astype(np.float32) - values).max()
    changes = np.abs(values[1:] - values[:-1])
    total = changes.sum()
    # Changes far below that error are float64's own rounding.
    return bool(1e-6 * error < total / max(1, np.count_nonzero(changes)) < 10 * error)
