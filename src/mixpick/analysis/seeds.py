"""How many seeds would settle a tie, if the gap stays as it was measured."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from mixpick.analysis.intervals import LEVEL, DataSets, Spread, joint_freedom

MOST_SEEDS = 200
# Above the four in five that it gives in simulation: a few seeds measure gap and noise roughly.
_NOMINAL_POWER = 0.9


@dataclass(frozen=True)
class Advice:
    seeds: int | None
    """For each of the two corpora, in all. None if not even `MOST_SEEDS` would do."""
    least_gap: float
    """The relative gap below which the benchmark settles nothing, with any number of seeds."""


def advise(
    a: np.ndarray,
    b: np.ndarray,
    datasets: DataSets,
    within: Spread | None = None,
    *,
    questions: int = 1,
) -> Advice:
    """From log scores of shape (seeds, tasks), with at least two seeds on each side."""
    differences = a.mean(axis=0) - b.mean(axis=0)
    data = within or Spread(float(datasets.variance_of_mean(differences)), datasets.freedom)
    # One seed's variance of the mean, and the part of it that looks like spread between data sets.
    of_a_seed = sum(side.mean(axis=1).var(ddof=1) for side in (a, b))
    scattered = [
        datasets.variance_of_mean(side - side.mean(axis=0)).sum() / (len(side) - 1)
        for side in (a, b)
    ]
    lasting = max(0.0, data.variance - scattered[0] / len(a) - scattered[1] / len(b))
    level = 1 - (1 - LEVEL) / 2 / questions

    seeds = np.arange(min(len(a), len(b)) + 1, MOST_SEEDS + 1)
    from_data = lasting + sum(scattered) / seeds
    from_seeds = max(0.0, of_a_seed - sum(scattered)) / seeds
    freedom = joint_freedom(from_data, data.freedom, from_seeds, seeds - 1)
    margin = stdtrit(freedom, level) * np.sqrt(from_data + from_seeds)
    enough = abs(differences.mean()) > margin + ndtri(_NOMINAL_POWER) * np.sqrt(of_a_seed / seeds)
    least_gap = float(np.expm1(stdtrit(data.freedom, level) * np.sqrt(lasting)))
    return Advice(int(seeds[enough][0]) if enough.any() else None, least_gap)
