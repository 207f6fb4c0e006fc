"""How well coverage of the benchmark, which needs no training, predicts the trained scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mixpick.analysis.coverage import LONGEST_WINDOW, REFERENCE_WINDOWS, distances, windows_of
from mixpick.analysis.intervals import LEVEL
from mixpick.analysis.results import Kind, Results, Unavailable
from mixpick.analysis.samples import SEED, Sources
from mixpick.benchmark.benchmarks import Benchmark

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


@dataclass(frozen=True)
class Coverage:
    shares: dict[str, float]
    """The share of the benchmark that each generator covers."""
    scores: dict[str, dict[str, float]]
    """CRPS by model and generator."""
    correlations: dict[str, Correlation | None]
    """Of the two, by model."""


def coverage_against_scores(results: Results, sources: Sources, benchmark: Benchmark) -> Coverage:
    scores = {
        model: {
            results.corpora[name].generators[0]: results.score(model, name)
            for name in results.trained(model, Kind.GENERATOR)
        }
        for model in results.models
    }
    scores = {model: own for model, own in scores.items() if len(own) >= FEWEST_GENERATORS}
    if not scores:
        raise Unavailable(f"it needs runs on at least {FEWEST_GENERATORS} single generators")
    generators = sorted({name for own in scores.values() for name in own})
    shares = benchmark_coverage(benchmark, sources, generators)
    correlations = {model: rank_correlation(shares, own) for model, own in scores.items()}
    return Coverage(shares, scores, correlations)
