"""The paper's paired bootstrap (its Appendix G), which takes every task as independent."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from mixpick.analysis import stored
from mixpick.analysis.paper_pairs import blend_pairs, generator_pairs
from mixpick.analysis.results import METRICS, Results
from mixpick.analysis.study_folder import load_results
from mixpick.analysis.verdicts import Pair
from mixpick.files import PathLike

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


@dataclass(frozen=True)
class Resampled:
    model: str
    a: str
    b: str
    metric: str
    bootstrap: Bootstrap


@dataclass(frozen=True)
class Bootstraps:
    """The content of `statistics/bootstrap.json`."""

    replicates: int
    generators: list[Resampled]
    """The best generator against its rivals, on the first seed."""
    blends: list[Resampled]
    """The best blend against its rivals, on all seeds."""


def resample(results: Results, replicates: int) -> Bootstraps:
    fixed = results.fixed

    def each_of(pick: Callable[[Results, str], list[Pair]], *, all_seeds: bool) -> list[Resampled]:
        found = []
        for model in fixed.models:
            for (a, b), metric in product(pick(fixed, model), METRICS):
                logs = log_differences(fixed, model, a, b, metric, all_seeds=all_seeds)
                found.append(Resampled(model, a, b, metric, paired_bootstrap(logs, replicates)))
        return found

    return Bootstraps(
        replicates, each_of(generator_pairs, all_seeds=False), each_of(blend_pairs, all_seeds=True)
    )


def write_bootstrap(
    folder: PathLike, out: PathLike, benchmark: str | None = None, *, replicates: int
) -> None:
    stored.save(resample(load_results(folder, benchmark), replicates), out)


def load_bootstrap(folder: PathLike, benchmark: str | None = None) -> Bootstraps:
    return stored.load(Bootstraps, "bootstrap", folder, benchmark)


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
