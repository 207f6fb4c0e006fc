"""Hashes of short runs of a series that do not depend on its scale or offset.

Fine ones are for exact copies, however short, smooth or sparse. A token is the ratio of two
successive changes, coarsely rounded, with the steps between them. Of the hashes of neighbouring
runs of tokens only the least is kept, which two copies agree on wherever they begin.

Coarse ones outlast rounding and gaps. Each bit is the sign of a random projection of a window's
changes (SimHash), so a window that is slightly off often keeps its hash.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SIGNATURE = np.dtype([("hash", np.uint64), ("series", np.int32), ("place", np.int32)])
# The short run finds short copies. The long one is rare even among small counts and smooth curves.
TOKENS = (8, 32)
_WINDOWS = (16, 48)
_FEWEST_BITS, _MOST_BITS = 12, 27
_CHEAP_BITS = 18  # Among more points than this, chance matches are worth more bits.
_BITS_BEFORE_THINNING = 22
_FEWEST_MOVES = 8
_PLACE_BITS = 28
_FINE = 1 << 35  # The top bit of a hash.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POINTS_AT_ONCE = 1 << 17


def bits_for(points: int) -> int:
    """Each bit of a coarse hash may hide a copy, but halves the chance matches among `points`."""
    enough = points.bit_length()
    return min(max(_FEWEST_BITS, enough, 2 * enough - _CHEAP_BITS), _MOST_BITS)


def is_fine(hashes: np.ndarray) -> np.ndarray:
    return hashes >= _FINE


def signatures(series: Iterable[np.ndarray], bits: int) -> Iterator[np.ndarray]:
    """Arrays of `SIGNATURE`, each for some whole series, ordered by hash and then by series."""
    batch: list[np.ndarray] = []
    first = points = 0
    for values in series:
        batch.append(values)
        if (points := points + len(values) + 1) >= _POINTS_AT_ONCE:
            yield _of_batch(batch, first, bits)
            batch, first, points = [], first + len(batch), 0
    if batch:
        yield _of_batch(batch, first, bits)


def by_hash(found: np.ndarray) -> np.ndarray:
    return found[np.argsort(np.ascontiguousarray(found["hash"]), kind="stable")]


def _of_batch(series: Sequence[np.ndarray], first: int, bits: int) -> np.ndarray:
    gap = np.full(1, np.nan)
    values = np.concatenate([part for each in series for part in (each, gap)], dtype=float)
    values[~np.isfinite(values)] = np.nan
    sizes = np.array([len(each) + 1 for each in series])
    owners = np.repeat(np.arange(len(series)), sizes)
    parts = [*_fine(values, owners), *_coarse(values, owners, bits)]
    hashes, places = map(np.concatenate, zip(*parts, strict=True))
    packed = np.sort(hashes << _PLACE_BITS | places.astype(np.uint64))  # Faster than an argsort.
    hashes, places = packed >> _PLACE_BITS, (packed % (1 << _PLACE_BITS)).astype(int)
    # A pattern that a series repeats is kept once.
    new = np.ones(len(packed), bool)
    new[1:] = (hashes[1:] != hashes[:-1]) | (np.diff(owners[places]) != 0)
    found, places = np.empty(new.sum(), SIGNATURE), places[new]
    found["hash"], found["series"] = hashes[new], first + owners[places]
    found["place"] = places - (sizes.cumsum() - sizes)[owners[places]]
    return found


def _fine(values: np.ndarray, owners: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    steps = np.diff(values)
    places = np.flatnonzero(np.abs(steps) > 0)
    steps, owners = steps[places], owners[places]
    hashes = _mix(
        _bins(steps[1:] / steps[:-1]) + (np.diff(places).astype(np.uint64) << np.uint64(16))
    )
    width = 1
    for tokens in TOKENS:
        while width < tokens:
            hashes = _mix(hashes[:-width] * _MULTIPLIER + hashes[width:])
            width *= 2
        whole = owners[: len(hashes)] == owners[width:]
        least = _is_local_least(np.where(whole, hashes, ~np.uint64(0)), width)
        kept = np.flatnonzero(least & whole)
        yield hashes[kept] % _FINE + _FINE, places[kept]


def _coarse(
    values: np.ndarray, owners: np.ndarray, bits: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    # A value that repeats the one before may be a filled gap, so it is interpolated like one.
    known = np.flatnonzero(np.isfinite(values) & (np.diff(values, prepend=np.nan) != 0))
    if len(known) < _FEWEST_MOVES:
        return
    steps = np.diff(np.interp(np.arange(len(values)), known, values[known])).astype(np.float32)
    latest = known.searchsorted(np.arange(len(values)), side="right") - 1
    for width in _WINDOWS:
        # A window must lie between known values of one series, and hold enough of them.
        before, after = latest[:-width], np.minimum(latest[width - 1 : -1] + 1, len(known) - 1)
        inside = (before >= 0) & (owners[known[before]] == owners[known[after]])
        places = np.flatnonzero(inside & (after - before >= _FEWEST_MOVES))
        if not len(places):
            continue
        with np.errstate(invalid="ignore", over="ignore"):
            signs = sliding_window_view(steps, width)[places] @ _directions(width) > 0
        hashes = np.packbits(signs, axis=1, bitorder="little").view("<u4")[:, 0]
        # The first bit says which way is up, since a copy may have the other sign.
        hashes = (np.where(hashes & 1, ~hashes, hashes) >> 1).astype(np.uint64) % (1 << bits)
        kept = hashes % (1 if bits <= _BITS_BEFORE_THINNING else 3) == 0  # It saves memory.
        yield hashes[kept] + np.uint64(width << _MOST_BITS), places[kept]


@cache
def _directions(width: int) -> np.ndarray:
    """Blind to a trend. In the long window they are smooth: rounding and filling are jagged."""
    span = width // _WINDOWS[0]
    noise = np.random.default_rng(width).normal(size=(width + span - 1, 32))
    directions = sliding_window_view(noise, span, axis=0).sum(axis=2)
    return (directions - directions.mean(axis=0)).astype(np.float32)


def _bins(ratios: np.ndarray) -> np.ndarray:
    """Finest near 1, where a smooth series has all its ratios. Simple ones lie on no edge."""
    return (12 * np.arctan(ratios) + 2 * np.arcsinh(200 * (ratios - 1)) + 1000.1).astype(np.uint64)


def _mix(values: np.ndarray) -> np.ndarray:
    values = (values ^ values >> np.uint64(31)) * _MULTIPLIER
    return values ^ values >> np.uint64(29)


def _is_local_least(hashes: np.ndarray, width: int) -> np.ndarray:
    """Whether each is the least of some `width` neighbours, where `width` is a power of two."""
    if len(hashes) < width:
        return np.ones(len(hashes), bool)
    shifts = [1 << power for power in range(width.bit_length() - 1)]
    least = hashes
    for shift in shifts:
        least = np.minimum(least[:-shift], least[shift:])
    # The greatest of the minima of the windows that hold a hash is that hash, or lies below it.
    least = np.pad(least, width - 1)
    for shift in shifts:
        least = np.maximum(least[:-shift], least[shift:])
    return least == hashes
