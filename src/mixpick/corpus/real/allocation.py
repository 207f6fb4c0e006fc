"""How many windows each data set gives: the allocation of the paper's Appendix D."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

MOST_WINDOWS_PER_SERIES = 8
_ROUNDS = 10


@dataclass(frozen=True)
class DatasetSize:
    """A row of the index. Lengths are those of the first variate, estimated from a few series."""

    name: str
    freq: str
    domain: str
    rows: int
    mean_length: float
    points: int

    def windows_per_series(self, length: int) -> int:
        return min(MOST_WINDOWS_PER_SERIES, int(self.mean_length // length))

    def supply(self, length: int, overlapping: bool = False) -> int:
        """How many different windows there are, which is none if the mean series is too short."""
        if overlapping:
            return self.rows * max(0, int(self.mean_length) - length + 1)
        return self.rows * self.windows_per_series(length)


def allocate(
    index: Sequence[DatasetSize], supply: Mapping[str, int], total: int, floor: float
) -> dict[str, int]:
    """Share `total` windows, at most the whole supply, among data sets. None is listed with zero.

    A stratum is a frequency and a domain. It claims its share of the points, or `floor` windows.
    """
    eligible = [dataset for dataset in index if supply[dataset.name]]
    keys = sorted({(dataset.freq, dataset.domain) for dataset in eligible})
    stratum_of = np.array([keys.index((dataset.freq, dataset.domain)) for dataset in eligible])
    points = np.array([dataset.points for dataset in eligible])
    supplies = np.array([supply[dataset.name] for dataset in eligible])
    members = [stratum_of == stratum for stratum in range(len(keys))]
    quotas = _among_strata(
        np.array([points[member].sum() for member in members]),
        np.array([supplies[member].sum() for member in members]),
        total,
        floor,
    )
    counts = np.zeros(len(eligible), int)
    for member, quota in zip(members, quotas, strict=True):
        counts[member] = _within_stratum(points[member], supplies[member], int(quota))
    spare = supplies - counts
    counts += _hand_out(total - counts.sum(), spare, np.lexsort((-spare, counts == 0)))
    return {each.name: int(count) for each, count in zip(eligible, counts, strict=True) if count}


def _among_strata(points: np.ndarray, supply: np.ndarray, total: int, floor: float) -> np.ndarray:
    claims = np.maximum(floor, total * (points / points.sum()))
    ideal = claims * (total / claims.sum())
    counts = ideal.astype(int)
    for _ in range(_ROUNDS):
        excess = np.maximum(counts - supply, 0).sum()
        counts = np.minimum(counts, supply)
        weights = np.where(counts < supply, counts, 0)
        if not excess or not weights.any():
            break
        counts = np.minimum(counts + excess * weights // weights.sum(), supply)
    counts[np.argsort(counts - ideal, kind="stable")[: total - counts.sum()]] += 1
    return counts


def _within_stratum(points: np.ndarray, supply: np.ndarray, total: int) -> np.ndarray:
    """By size, with none above half of the stratum for as long as the others have supply."""
    shares = points / points.sum()
    caps = np.minimum(supply, total // 2)
    ideal = shares * total
    for _ in range(_ROUNDS):
        capped = np.minimum(ideal, caps)
        excess = ideal.sum() - capped.sum()
        weights = np.where(capped < caps, shares, 0)
        if excess < 1 or not weights.any():
            ideal = capped
            break
        ideal = capped + excess * weights / weights.sum()
    counts = np.minimum(ideal.astype(int), supply)
    order = np.argsort(counts - ideal, kind="stable")
    return counts + _hand_out(total - counts.sum(), supply - counts, order)


def _hand_out(amount: int, room: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Each in `order` takes all of `amount` that is left and that it has room for."""
    taken = np.zeros_like(room)
    taken[order] = np.diff(np.minimum(room[order].cumsum(), amount), prepend=0)
    return taken
