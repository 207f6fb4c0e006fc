"""Series that repeat others, wholly or in part. The audit and the leak guard both ask here.

A series is searched in each form in which an export may have left it. Shared signatures propose a
few alignments for each form, and the values then decide.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from mixpick.corpus.agreement import FEWEST_CHANGES, Agreement, agreement
from mixpick.corpus.signatures import SIGNATURE, bits_for, by_hash, is_fine, signatures
from mixpick.logs import progress

MOST_ALIGNMENTS = 4
_ALIGNMENTS_FOR_FEW = 1024  # In all, so that a few series can afford more each.
_MOST_HOLDERS = 4
_FEWEST_VOTES = 3  # A fine signature has them all.
_LARGEST_FILTER = 2**27
_STRIDES = (2, 3, 4)  # Sparser gaps leave the signatures enough to go on.
_SPREAD = 0x1E3779B97F4A7C15  # Odd, and without a pattern.


class _Form(Enum):
    AS_IT_IS = auto()
    GAPS_AS_ZEROS = auto()
    """Its rows of zero may have been left out."""
    FILLER_AS_GAPS = auto()
    """Its gaps may have been filled with one value."""
    CLOSED_UP = auto()
    """Without gaps and zeros, as an export without dates may hold it."""


class _Thinned(NamedTuple):
    """Every `stride`-th point. Regular gaps spoil all signatures but those of such a form."""

    phase: int
    stride: int


class Copy(NamedTuple):
    """In the `runs`, series[t] = scale * other[t + shift] + offset.

    Where a series is closed up or thinned, t counts its points at `places` or `other_places` alone.
    """

    series: int
    other: int
    shift: int
    scale: float
    offset: float
    runs: list[range]
    places: Sequence[int]
    other_places: Sequence[int]

    @property
    def points(self) -> int:
        return sum(map(len, self.runs))

    @property
    def starts(self) -> tuple[int, int]:
        """Where the first run begins in `series` and in `other`."""
        start = self.runs[0].start
        return int(self.places[start]), int(self.other_places[start + self.shift])

    def points_from(self, place: int) -> int:
        """How many of the shared points lie at or after a place in `other`."""
        first = bisect_left(self.other_places, place) - self.shift
        return sum(len(range(max(run.start, first), run.stop)) for run in self.runs)

    def length_before(self, place: int) -> int | None:
        """The length of the start of `series` that is sure to lie before a place in `other`, or
        None if the place is past its end."""
        count = bisect_left(self.other_places, place) - self.shift
        if count > len(self.places):
            return None
        return int(self.places[count - 1]) + 1 if count > 0 else 0


def find_copies(
    series: Sequence[np.ndarray], others: Sequence[np.ndarray] | None = None
) -> list[Copy]:
    """What each series shares with `others` or, without any, with the series before it.

    Each of many forms is compared at no more than `MOST_ALIGNMENTS`, which keeps the work linear.
    """
    strides = sorted(set(filter(None, map(_stride_of_gaps, chain(series, others or ())))))
    ours = _Forms(series, strides)
    theirs = ours if others is None else _Forms(others, strides)
    bits = bits_for(sum(map(len, theirs.series)))
    batches = list(signatures(ours, bits))
    parts: Iterable[np.ndarray] = batches
    if others is not None:
        # Only what we may hold too is kept, so the others may be far larger than the memory.
        size = min(256 * sum(map(len, batches)), _LARGEST_FILTER) + 1
        held = np.zeros(size, bool)
        for batch in batches:
            held[batch["hash"] % size] = True
        parts = (each[held[each["hash"] % size]] for each in signatures(theirs, bits))
    index = by_hash(np.concatenate([np.empty(0, SIGNATURE), *parts]))
    hashes = np.ascontiguousarray(index["hash"])
    earlier = ours.owners if others is None else None
    most = max(MOST_ALIGNMENTS, _ALIGNMENTS_FOR_FEW // max(1, len(ours.owners)))
    best: dict[tuple[int, int], Copy] = {}
    with progress("comparing series", len(batches), "batches") as meter:
        for batch in batches:
            for one, other, shift, seed in _alignments(batch, index, hashes, earlier, most):
                pair = int(ours.owners[one]), int(theirs.owners[other])
                known = best[pair].points if pair in best else 0
                if found := _compare(ours[one], theirs[other], shift, seed, known):
                    places = ours.places(one), theirs.places(other)
                    best[pair] = Copy(*pair, shift, found.scale, found.offset, found.runs, *places)
            meter.update()
    return sorted(best.values(), key=lambda copy: -copy.points)


class _Forms:
    """The forms of all series, numbered. Each is made when it is asked for."""

    def __init__(self, series: Sequence[np.ndarray], strides: Sequence[int]) -> None:
        found = [
            (row, form) for row, each in enumerate(series) for form in _forms_of(each, strides)
        ]
        self.series = series
        self.owners = np.array([row for row, _ in found], int)
        self._forms = [form for _, form in found]

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self._forms)))

    def __getitem__(self, number: int) -> np.ndarray:
        values = self.series[self.owners[number]]
        match self._forms[number]:
            case _Form.GAPS_AS_ZEROS:
                return np.where(np.isfinite(values), values, 0)
            case _Form.FILLER_AS_GAPS:
                return np.where(values == _filler(values), np.nan, values)
            case _Form.CLOSED_UP:
                return values[self.places(number)]
            case _Thinned(phase, stride):
                return values[phase::stride]
        return values

    def places(self, number: int) -> Any:
        """Where the points of a form lie in its series."""
        values = self.series[self.owners[number]]
        if self._forms[number] is _Form.CLOSED_UP:
            return np.flatnonzero(np.isfinite(values) & (values != 0)).astype(np.int32)
        if isinstance(form := self._forms[number], _Thinned):
            return range(form.phase, len(values), form.stride)
        return range(len(values))


def _forms_of(values: np.ndarray, strides: Sequence[int]) -> Iterator[_Form | _Thinned]:
    if len(values) <= FEWEST_CHANGES:
        return
    yield _Form.AS_IT_IS
    has_gaps, has_zeros = not np.isfinite(values).all(), not values.all()
    if has_gaps and not has_zeros:
        yield _Form.GAPS_AS_ZEROS
    if _filler(values) is not None:
        yield _Form.FILLER_AS_GAPS
    if has_gaps or has_zeros:
        yield _Form.CLOSED_UP
    for stride in strides:
        for phase in range(stride):
            if np.isfinite(values[phase::stride]).sum() > FEWEST_CHANGES:
                yield _Thinned(phase, stride)


def _stride_of_gaps(values: np.ndarray) -> int | None:
    """The least k for which every k-th point is blank, in a series with enough values left."""
    known = np.isfinite(values)
    if not FEWEST_CHANGES < known.sum() < len(values):
        return None
    return next((k for k in _STRIDES if not all(known[i::k].any() for i in range(k))), None)


def _filler(values: np.ndarray) -> float | None:
    """A value that is far commoner than any other, but not the usual one."""
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(levels) < FEWEST_CHANGES:
        return None
    second, most = np.partition(counts, -2)[-2:]
    return levels[counts.argmax()] if 2 * second < most < counts.sum() / 2 else None


def _alignments(
    batch: np.ndarray, index: np.ndarray, hashes: np.ndarray, owners: np.ndarray | None, most: int
) -> list[list[int]]:
    """Each form's `most` likeliest (form, other, shift, a place in the shared run).

    With `owners`, only the forms of earlier series count.
    """
    firsts = hashes.searchsorted(batch["hash"])
    counts = hashes.searchsorted(batch["hash"], side="right") - firsts
    rows, ranks = np.nonzero(counts[:, None] > np.arange(_MOST_HOLDERS))
    ours, theirs = batch.take(rows), index.take(firsts[rows] + ranks)
    if owners is not None:
        earlier = owners[theirs["series"]] < owners[ours["series"]]
        rows, ours, theirs = rows[earlier], ours.compress(earlier), theirs.compress(earlier)
    table = np.stack([ours["series"], theirs["series"], theirs["place"] - ours["place"]])
    votes = np.where(is_fine(ours["hash"]), _FEWEST_VOTES, 1)
    # Most votes stand alone. One number for each alignment drops them sooner than a full sort.
    keys = (table[0].astype(int) * _SPREAD + table[1]) * _SPREAD + table[2]
    _, groups = np.unique(keys, return_inverse=True)
    backed = np.flatnonzero(np.bincount(groups, votes)[groups] >= _FEWEST_VOTES)
    if not len(backed):
        return []
    order = backed[np.lexsort((ours["place"][backed], groups[backed]))]
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    middles = order[(starts + np.append(starts[1:], len(order)) - 1) // 2]
    # A signature that many hold says little.
    weights = np.add.reduceat(votes[order] / counts[rows[order]], starts)
    found = np.vstack([table[:, middles], ours["place"][middles]])
    found = found[:, np.lexsort((-weights, found[0]))]
    ranks = np.arange(found.shape[1]) - found[0].searchsorted(found[0])
    return found[:, ranks < most].T.tolist()


def _compare(
    ours: np.ndarray, theirs: np.ndarray, shift: int, seed: int, known: int
) -> Agreement | None:
    """What the alignment shares, if that is a copy of over `known` points."""
    start, stop = max(0, -shift), min(len(ours), len(theirs) - shift)
    if stop - start <= known:
        return None
    found = agreement(ours[start:stop], theirs[start + shift : stop + shift], seed - start)
    if not found or sum(map(len, found.runs)) <= known:
        return None
    runs = [range(start + run.start, start + run.stop) for run in found.runs]
    return found._replace(runs=runs)
