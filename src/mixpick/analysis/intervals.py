"""A t-interval for a mean log ratio that allows for the choice of data sets and of seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.95
_WIDEST_MARGIN = 20.0  # In logarithms, so that the bounds stay within floating point.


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


class Spread(NamedTuple):
    """The variance of a mean log ratio that comes from the choice of data."""

    variance: float
    freedom: float


def spread_within(a: Sequence[np.ndarray | None], b: Sequence[np.ndarray | None]) -> Spread | None:
    """For one task, from each run's shares of its error by group of series and by test window.

    It is a jackknife over the windows, so the series may be correlated in any way. With a single
    window it is over the series.
    """
    if any(each is None for each in (*a, *b)):
        return None
    sides = np.array([np.mean(np.array(runs), axis=0) for runs in (a, b)])
    for shares in (sides.sum(axis=1), sides.sum(axis=2)):
        shares = shares[:, shares.any(axis=0)]
        if (count := shares.shape[1]) > 1:
            without = np.log(np.maximum(1 - shares, 1e-9))
            # A few parts with most of the error count as few.
            freedom = max(1.0, 1 / float(np.sum(shares.mean(axis=0) ** 2)) - 1)
            return Spread((count - 1) * float(np.var(without[0] - without[1])), freedom)
    return None


def joint_freedom(one: Any, of_one: Any, other: Any, of_other: Any) -> Any:
    """The degrees of freedom of a sum of two variances.

    A harmonic mean. Satterthwaite's rule covers too little when a few seeds happen to agree.
    """
    return (one + other) / (one / of_one + other / of_other)


def interval(
    a: np.ndarray,
    b: np.ndarray,
    datasets: DataSets,
    within: Spread | None = None,
    *,
    exact_b: bool = False,
) -> Interval | None:
    """Compare log scores of shape (seeds, tasks). The numbers of seeds may differ.

    Seeds are allowed for if both sides have several, or if `a` has and `b` has no noise. The data
    are allowed for by `within`, or else if there are several data sets. With neither there is no
    interval.
    """
    noisy = (a,) if exact_b else (a, b)
    seeds = min(map(len, noisy))
    if seeds == 1 and datasets.count == 1 and not within:
        return None
    differences = a.mean(axis=0) - b.mean(axis=0)
    mean = float(differences.mean())
    data = within or Spread(float(datasets.variance_of_mean(differences)), datasets.freedom)
    from_seeds = max(0.0, sum(_seed_variance(x, datasets) for x in noisy)) if seeds > 1 else 0.0
    variance = data.variance + from_seeds
    if variance == 0:
        return Interval(float(np.expm1(mean)), float(np.expm1(mean)), p=float(mean == 0))
    freedom = joint_freedom(*data, from_seeds, max(1, seeds - 1))
    error = np.sqrt(variance)
    margin = min(stdtrit(freedom, (1 + LEVEL) / 2) * error, _WIDEST_MARGIN)
    low, high = np.expm1([mean - margin, mean + margin])
    return Interval(float(low), float(high), p=float(2 * stdtr(freedom, -abs(mean) / error)))


def _seed_variance(scores: np.ndarray, datasets: DataSets) -> float:
    """The variance of the mean that comes from a seed moving all tasks together.

    What a seed does to single data sets already shows as spread between them, and is taken off.
    """
    deviations = scores - scores.mean(axis=0)
    shared = deviations.mean(axis=1) ** 2 - datasets.variance_of_mean(deviations)
    return float(shared.sum()) / (len(scores) * (len(scores) - 1))


def holm(p_values: Sequence[float], untested: int = 0) -> np.ndarray:
    """Holm's adjusted p-values, which bound the chance of any false finding in the family.

    Its `untested` further members count as if their p-values were 1.

    >>> holm([0.04, 0.01, 0.03]).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * (untested + np.arange(len(order), 0, -1))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted
