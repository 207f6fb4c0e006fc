"""How well coverage of the benchmark, which needs no training, foretells the trained scores."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mixpick.analysis.coverage import LONGEST_WINDOW, REFERENCE_WINDOWS, distances, windows_of
from mixpick.analysis.intervals import LEVEL
from mixpick.analysis.results import Unavailable
from mixpick.analysis.samples import SEED, Sources
from mixpick.benchmark.benchmarks import Benchmark
from mixpick.formatting import with_minus

FEWEST_GENERATORS = 5
_WINDOWS_IN_ALL = 3000


def benchmark_coverage(
    benchmark: Benchmark, sources: Sources, generators: Sequence[str]
) -> dict[str, float]:
    """The share of the benchmark's past that each covers. Tasks weigh equally, as in a score.

    The generators' windows are those that were trained on, cut at random to the series' lengths.
    """
    random = np.random.default_rng(SEED)
    stored = cache(lambda name: sources.sample(name, REFERENCE_WINDOWS))
    longest = min(LONGEST_WINDOW, stored(generators[0]).shape[1])

    def draw(name: str, length: int) -> np.ndarray:
        stretches = np.lib.stride_tricks.sliding_window_view(stored(name), length, axis=1)
        count, starts, _ = stretches.shape
        return stretches[np.arange(count), random.integers(starts, size=count)]

    most = max(1, _WINDOWS_IN_ALL // len(benchmark.tasks))
    windows, tasks = [], []
    for task in benchmark.tasks:
        test = benchmark.load(task)
        chosen = random.permutation(len(test.series))[:most]
        for row in chosen:
            past = test.series[row][: test.cuts[row, 0]]
            # Copies, which let the task's files close.
            own = [window.copy() for window in windows_of(past, longest, most // len(chosen))]
            windows += own
            tasks += [task.key] * len(own)
    radii = pd.DataFrame(distances(windows, generators, draw), tasks, list(generators)).dropna()
    if radii.empty:
        raise Unavailable("the benchmark's series are too short, or constant, before their tests")
    shares = (radii <= 1).groupby(level=0).mean().mean()
    return {name: float(shares[name]) for name in generators}


@dataclass(frozen=True)
class Correlation:
    """Spearman's ρ, and its interval."""

    value: float
    low: float
    high: float


def rank_correlation(a: Mapping[str, float], b: Mapping[str, float]) -> Correlation | None:
    """Over the keys of `b`, with Bonett and Wright's interval. None if either is constant."""
    ranks = pd.DataFrame({"a": [a[name] for name in b], "b": list(b.values())}).rank()
    if ranks.nunique().min() < 2:
        return None
    value, count = float(ranks["a"].corr(ranks["b"])), len(ranks)
    # A perfect order is no certainty. It is taken to lie halfway to the nearest imperfect one.
    limit = 1 - 6 / (count**3 - count)
    inside = np.clip(value, -limit, limit)
    margin = ndtri((1 + LEVEL) / 2) * np.sqrt((1 + inside**2 / 2) / (count - 3))
    low, high = np.tanh(np.arctanh(inside) + np.array([-margin, margin])).tolist()
    return Correlation(value, min(low, value), max(high, value))


def finding(model: str, correlation: Correlation | None) -> str:
    """A sentence on the correlation of coverage with an error, where below zero is a success."""
    if correlation is None:
        return f"For {model}, coverage predicts nothing: it, or the score, is the same for all."
    if correlation.high < 0:
        claim = "more coverage goes with a lower error"
    elif correlation.low > 0:
        claim = "coverage misleads, since more of it goes with a higher error"
    else:
        claim = "coverage is not shown to predict the score"
    value, low, high = (with_minus(f"{number:+.2f}") for number in astuple(correlation))
    return f"For {model}, {claim}: ρ = {value}, with a 95% interval of [{low}, {high}]."
