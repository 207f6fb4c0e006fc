"""A t-interval for a mean log ratio that allows for the choice of data sets and of seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.95


@dataclass(frozen=True)
class Interval:
    """Bounds on a relative change, and the two-sided p-value of no change."""

    low: float
    high: float
    p: float


class DataSets:
    """Tasks grouped by data set. Those of one data set may be correlated in any way."""

    def __init__(self, dataset_of_task: Iterable[str]) -> None:
        _, groups, sizes = np.unique(list(dataset_of_task), return_inverse=True, return_counts=True)
        self.count = len(sizes)
        weights = sizes / sizes.sum()
        if self.count == 1:
            self._influence, self.freedom = np.zeros((len(groups), 1)), np.inf
            return
        # Maps task values to each data set's leverage-corrected pull on their mean (CR2).
        membership = groups[:, None] == np.arange(self.count)
        self._influence = (membership - weights) / (len(groups) * np.sqrt(1 - weights))
        # Bell and McCaffrey's degrees of freedom: a few large data sets count for less.
        gram = self._influence.T @ self._influence
        self.freedom = float(np.trace(gram) ** 2 / np.sum(gram**2))

    def variance_of_mean(self, values: np.ndarray) -> np.ndarray:
        """The cluster-robust variance of the mean over the last axis, which holds the tasks."""
        return np.sum((values @ self._influence) ** 2, axis=-1)


def interval(a: np.ndarray, b: np.ndarray, datasets: DataSets) -> Interval | None:
    """Compare log scores of shape (seeds, tasks). The numbers of seeds may differ.

    Unless both sides have several seeds, only the data sets are allowed for. With one data set,
    only the seeds are. With neither there is no interval.
    """
    seeds = min(len(a), len(b))
    if seeds == 1 and datasets.count == 1:
        return None
    differences = a.mean(axis=0) - b.mean(axis=0)
    mean = float(differences.mean())
    from_data = float(datasets.variance_of_mean(differences))
    from_seeds = 0.0
    if seeds > 1:
        from_seeds = max(0.0, _seed_variance(a, datasets) + _seed_variance(b, datasets))
    variance = from_data + from_seeds
    if variance == 0:
        return Interval(float(np.expm1(mean)), float(np.expm1(mean)), p=float(mean == 0))
    # A harmonic mean. Satterthwaite's rule covers too little when a few seeds happen to agree.
    freedom = variance / (from_data / datasets.freedom + from_seeds / max(1, seeds - 1))
    error = np.sqrt(variance)
    margin = stdtrit(freedom, (1 + LEVEL) / 2) * error
    low, high = np.expm1([mean - margin, mean + margin])
    return Interval(float(low), float(high), p=float(2 * stdtr(freedom, -abs(mean) / error)))


def _seed_variance(scores: np.ndarray, datasets: DataSets) -> float:
    """The variance of the mean that comes from a seed moving all tasks together.

    What a seed does to single data sets already shows as spread between them, and is taken off.
    """
    deviations = scores - scores.mean(axis=0)
    shared = deviations.mean(axis=1) ** 2 - datasets.variance_of_mean(deviations)
    return float(shared.sum()) / (len(scores) * (len(scores) - 1))


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's adjusted p-values, which bound the chance of any false finding in the family.

    >>> holm([0.04, 0.01, 0.03]).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted
