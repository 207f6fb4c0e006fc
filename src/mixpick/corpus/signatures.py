"""Hashes of short runs of a series that do not depend on its scale or offset.

Only changes count, so a flat stretch has no signature. A token is the ratio of two successive
changes, coarsely rounded, with the steps between them. Of the hashes of neighbouring runs of tokens
only the least is kept, which two copies agree on wherever they begin.
"""

from collections.abc import Iterator, Sequence

import numpy as np

SIGNATURE = np.dtype([("hash", np.uint64), ("series", np.int32), ("place", np.int32)])
# The short run finds short copies. The long one is rare even among small counts and smooth curves.
TOKENS = (8, 32)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POINTS_AT_ONCE = 1 << 18


def signatures(series: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Arrays of `SIGNATURE`, each for some whole series, ordered by hash and then by series."""
    ends = np.cumsum([len(values) for values in series])
    _, firsts = np.unique(ends // _POINTS_AT_ONCE, return_index=True)
    for first, stop in zip(firsts, [*firsts[1:], len(series)], strict=False):
        found = _of_batch(series[first:stop])
        found["series"] += first
        yield found


def changes(values: np.ndarray) -> np.ndarray:
    """Each value less the one before, and NaN beside a gap."""
    return np.diff(np.where(np.isfinite(values), values, np.nan).astype(np.float64))


def _of_batch(series: Sequence[np.ndarray]) -> np.ndarray:
    gap = np.full(1, np.nan, np.float32)
    steps = changes(np.concatenate([part for values in series for part in (values, gap)]))
    starts = np.cumsum([0, *(len(values) + 1 for values in series)])
    places = np.flatnonzero(np.abs(steps) > 0)
    owners = starts.searchsorted(places, side="right") - 1
    steps = steps[places]
    hashes = _mix(
        _bins(steps[1:] / steps[:-1]) + (np.diff(places).astype(np.uint64) << np.uint64(16))
    )
    width, parts = 1, []
    for tokens in TOKENS:
        while width < tokens:
            hashes = _mix(hashes[:-width] * _MULTIPLIER + hashes[width:])
            width *= 2
        whole = owners[: len(hashes)] == owners[width:]
        kept = np.flatnonzero(_is_local_least(hashes, width) & whole)
        part = np.empty(len(kept), SIGNATURE)
        part["hash"], part["series"] = hashes[kept], owners[kept]
        part["place"] = places[kept] - starts[owners[kept]]
        parts.append(part)
    found = by_hash(np.concatenate(parts))
    # A pattern that a series repeats is kept once.
    first = np.ones(len(found), bool)
    first[1:] = (np.diff(found["hash"]) != 0) | (np.diff(found["series"]) != 0)
    return found[first]


def by_hash(found: np.ndarray) -> np.ndarray:
    return found[np.argsort(found["hash"], kind="stable")]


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
