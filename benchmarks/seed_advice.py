"""How often the advised number of seeds settles a true effect, in simulation.

    python3 bootstrap.py python benchmarks/seed_advice.py

Each trial draws a benchmark and a first study. If that ends in a tie and gets advice, its runs are
kept, the advised seeds are added, and the verdict is taken again.
"""

from typing import NamedTuple

import numpy as np

from mixpick.analysis.intervals import DataSets, interval
from mixpick.analysis.seeds import advise


class Case(NamedTuple):
    effect: float
    seeds: int
    datasets: int
    between_datasets: float
    """The deviation of the true effect from one data set to the next."""
    of_a_seed: float
    """The deviation by which a seed moves all tasks together."""
    of_a_task: float


CASES = [
    Case(0.02, 3, 30, 0.01, 0.02, 0.03),
    Case(0.03, 3, 30, 0.02, 0.02, 0.05),
    Case(0.05, 2, 16, 0.03, 0.03, 0.05),
    Case(0.02, 2, 36, 0.02, 0.01, 0.04),
    Case(0.03, 5, 20, 0.01, 0.04, 0.02),
    Case(0.04, 3, 1, 0.0, 0.03, 0.0),
    Case(0.015, 3, 30, 0.0, 0.005, 0.1),
]


def simulate(case: Case, trials: int, seed: int = 0) -> tuple[float, float, float]:
    """Of the ties that got advice: the share settled, and the median advice. And their share."""
    random, datasets = np.random.default_rng(seed), DataSets(map(str, range(case.datasets)))

    def runs(count: int, truth: np.ndarray | float) -> np.ndarray:
        shared = random.normal(0, case.of_a_seed, (count, 1))
        return truth + shared + random.normal(0, case.of_a_task, (count, case.datasets))

    settled, advised, ties = [], [], 0
    for _ in range(trials):
        truths = random.normal(-case.effect, case.between_datasets, case.datasets), 0.0
        first = [runs(case.seeds, truth) for truth in truths]
        if interval(*first, datasets).p < 0.05:
            continue
        ties += 1
        if seeds := advise(*first, datasets).seeds:
            more = (runs(seeds - case.seeds, truth) for truth in truths)
            settled.append(
                interval(*map(np.vstack, zip(first, more, strict=True)), datasets).high < 0
            )
            advised.append(seeds)
    return float(np.mean(settled)), float(np.median(advised)), len(advised) / ties


if __name__ == "__main__":
    for case in CASES:
        print(
            "{}: {:.0%} settled, by {:.0f} seeds; {:.0%} of ties got a number".format(
                case, *simulate(case, 1500)
            )
        )
