"""Series that repeat others, wholly or in part, and up to scale and offset.

Shared signatures propose a few alignments for each series, and the values then decide.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixpick.corpus.signatures import SIGNATURE, TOKENS, by_hash, changes, signatures
from mixpick.logs import progress

TOLERANCE = 0.005
"""How far two changes may differ, as a share of their size or of the typical one."""
FEWEST_CHANGES = 2 * TOKENS[0]
_EVIDENCE_BITS = 48
_MOST_HOLDERS = 4
MOST_ALIGNMENTS = 4
_ROUNDING = 2 * np.finfo(np.float32).eps


class Copy(NamedTuple):
    """In the longest of the `runs`, series[t] = scale * other[t + shift] + offset."""

    series: int
    other: int
    shift: int
    scale: float
    offset: float
    runs: list[range]
    """Places in `series`."""

    @property
    def points(self) -> int:
        return sum(map(len, self.runs))

    def points_from(self, place: int) -> int:
        """How many of the shared points lie at or after a place in `other`."""
        return sum(len(range(max(run.start, place - self.shift), run.stop)) for run in self.runs)


def find_copies(
    series: Sequence[np.ndarray], others: Sequence[np.ndarray] | None = None
) -> list[Copy]:
    """What each series shares with `others` or, without any, with the series before it.

    Each is compared at no more than `MOST_ALIGNMENTS`, which keeps the work linear.
    """
    ours = list(signatures(series))
    index = by_hash(np.concatenate(ours))
    if others is not None:
        # Only what we hold too is kept, so the others may be far larger than the memory.
        held = np.ascontiguousarray(index["hash"])
        shared = (each[_spans(held, each["hash"])[1] > 0] for each in signatures(others))
        index = by_hash(np.concatenate([np.empty(0, SIGNATURE), *shared]))
    hashes = np.ascontiguousarray(index["hash"])
    best: dict[tuple[int, int], Copy] = {}
    with progress("comparing series", len(ours), "batches") as meter:
        for batch in ours:
            for one, other, shift, seed in _alignments(batch, index, hashes, others is None):
                theirs = (series if others is None else others)[other]
                if found := _compare(series[one], theirs, shift, seed):
                    copy = Copy(one, other, shift, *found)
                    best[one, other] = max(
                        best.get((one, other), copy), copy, key=lambda x: x.points
                    )
            meter.update()
    return sorted(best.values(), key=lambda copy: -copy.points)


def _spans(ordered: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each of `wanted` begins in `ordered`, and how often it is there."""
    firsts = ordered.searchsorted(wanted)
    return firsts, ordered.searchsorted(wanted, side="right") - firsts


def _alignments(
    batch: np.ndarray, index: np.ndarray, hashes: np.ndarray, earlier_only: bool
) -> Iterator[list[int]]:
    """Each series' likeliest (series, other, shift, a place in the shared run)."""
    firsts, counts = _spans(hashes, batch["hash"])
    rows, ranks = np.nonzero(counts[:, None] > np.arange(_MOST_HOLDERS))
    ours, theirs = batch[rows], index[firsts[rows] + ranks]
    votes = pd.DataFrame(
        {
            "series": ours["series"],
            "other": theirs["series"],
            "shift": theirs["place"] - ours["place"],
            "seed": ours["place"],
            "weight": 1 / counts[rows],  # A signature that many hold says little.
        }
    )
    if earlier_only:
        votes = votes[votes["other"] < votes["series"]]
    tallies = (
        votes.sort_values("weight", ascending=False, kind="stable")
        .groupby(["series", "other", "shift"], as_index=False)
        .agg(seed=("seed", "first"), weight=("weight", "sum"))
        .sort_values("weight", ascending=False, kind="stable")
    )
    chosen = tallies.groupby("series").head(MOST_ALIGNMENTS)
    yield from chosen[["series", "other", "shift", "seed"]].to_numpy().tolist()


def _compare(
    ours: np.ndarray, theirs: np.ndarray, shift: int, seed: int
) -> tuple[float, float, list[range]] | None:
    """The scale, offset and runs of a copy, if the alignment holds one."""
    start, stop = max(0, -shift), min(len(ours), len(theirs) - shift)
    y, x = ours[start:stop], theirs[start + shift : stop + shift]
    dy, dx = changes(y), changes(x)
    # Changes that either series makes, where neither has a gap.
    places = np.flatnonzero(np.abs(dy) + np.abs(dx) > 0)
    dy, dx = dy[places], dx[places]
    near = slice(first := int(places.searchsorted(seed - start)), first + TOKENS[0] + 1)
    if len(places) < FEWEST_CHANGES or not (product := dx[near] @ dy[near]):
        return None
    scale = product / (dx[near] @ dx[near])
    sizes = np.abs(y[places], dtype=float) + abs(scale) * np.abs(x[places], dtype=float)
    rounding = _ROUNDING * (sizes + 2 * np.abs(dy))
    errors = np.abs(dy - scale * dx)
    allowed = rounding + TOLERANCE * np.maximum(np.abs(dy), np.median(np.abs(dy[near])))
    edges = np.flatnonzero(np.diff(errors <= allowed, prepend=False, append=False)).reshape(-1, 2)
    runs = [
        range(int(places[a]), int(places[b - 1]) + 2)
        for a, b in edges[edges[:, 1] - edges[:, 0] >= FEWEST_CHANGES]
        if _evidence(dy[a:b], places[a:b], np.maximum(errors, rounding)[a:b]) >= _EVIDENCE_BITS
    ]
    if not runs:
        return None
    longest = max(runs, key=len)
    pairs = np.array([each[longest.start : longest.stop] for each in (x, y)], float)
    x, y = pairs[:, np.isfinite(pairs).all(axis=0)]
    scale = float((x - x.mean()) @ (y - y.mean()) / (len(x) * x.var()))
    offset = float(y.mean() - scale * x.mean())
    if abs(offset) <= _ROUNDING * np.abs(y).max() + np.abs(y - scale * x - offset).max():
        offset = 0.0
    return scale, offset, [range(start + run.start, start + run.stop) for run in runs]


def _evidence(steps: np.ndarray, places: np.ndarray, errors: np.ndarray) -> float:
    """Roughly the bits that a run holds, at the precision to which the two series agree.

    Unrelated series share straight lines, short cycles and loosely alike smooth curves. So it is
    the bends that count, and a pattern of three of them counts once.
    """
    bends = np.round(np.diff(steps) / (16 * np.median(errors)))
    _, tokens, counts = np.unique(
        bends + 1j * np.diff(places), return_inverse=True, return_counts=True
    )
    shares = counts / len(tokens)
    patterns = (tokens[2:] * len(counts) + tokens[1:-1]) * float(len(counts)) + tokens[:-2]
    return float(-shares @ np.log2(shares)) * len(np.unique(patterns))
