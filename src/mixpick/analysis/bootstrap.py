"""The paper's paired bootstrap (its Appendix G), which takes every task as independent."""

from dataclasses import dataclass

import numpy as np

from mixpick.analysis.results import Results

SEED = 42
_DRAWS_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Bootstrap:
    """A relative change of a against b. Below zero, a has the lower error."""

    pairs: int
    change: float
    low: float
    high: float
    p_better: float
    win_rate: float


def paired_bootstrap(differences: np.ndarray, replicates: int) -> Bootstrap:
    """Resample differences of log scores. Their order affects the last digit of the bounds."""
    random = np.random.default_rng(SEED)
    pairs = len(differences)
    means = np.empty(replicates)
    rows = max(1, _DRAWS_AT_ONCE // pairs)
    for start in range(0, replicates, rows):
        block = means[start : start + rows]
        block[:] = differences[random.integers(pairs, size=(len(block), pairs))].mean(axis=1)
    low, high = np.percentile(np.expm1(means), [2.5, 97.5])
    return Bootstrap(
        pairs=pairs,
        change=float(np.expm1(differences.mean())),
        low=float(low),
        high=float(high),
        p_better=float(np.mean(means < 0)),
        win_rate=float(np.mean(differences < 0)),
    )


def log_differences(
    results: Results, model: str, a: str, b: str, metric: str, *, all_seeds: bool
) -> np.ndarray:
    """Seed after seed, in the row order of a's files, which is the order the authors used.

    Runs are paired by seed. Corpora that share no seed are compared on the first of each.
    """
    runs_a, runs_b = results.runs_of(model, a), results.runs_of(model, b)
    pairs = [(one, other) for one in runs_a for other in runs_b if one.seed == other.seed]
    if not (all_seeds and pairs):
        pairs = [(runs_a[0], runs_b[0])]
    return np.concatenate(
        [
            np.log(one.scores[metric]) - np.log(other.scores[metric].loc[one.scores.index])
            for one, other in pairs
        ]
    )
