"""Which corpus beats which for one model, once the number of comparisons is allowed for."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import combinations

import numpy as np

from mixpick.analysis.intervals import (
    LEVEL,
    DataSets,
    Interval,
    Spread,
    holm,
    interval,
    spread_within,
)
from mixpick.analysis.results import ALL_TASKS, EVEN_MIXTURE, Kind, Results, ScoredRun

Pair = tuple[str, str]
MOST_FOR_ALL_PAIRS = 24
"""With more corpora than this, only the pairs that are shown are tested."""


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    TIED = "tied"
    UNSETTLED = "not settled"
    """The interval leaves out zero, but among so many comparisons that may be chance."""
    ONE_SEED = "seed noise not measured"
    UNFAIR = "budgets differ"


@dataclass(frozen=True)
class Comparison:
    """One corpus against another. A negative change means that `a` has the lower error."""

    a: str
    b: str
    change: float
    interval: Interval | None
    adjusted_p: float | None
    verdict: Verdict


def judged(comparison: Comparison, adjusted_p: float) -> Comparison:
    """A comparison that has an interval, with its verdict."""
    assert comparison.interval is not None
    if comparison.interval.p >= 1 - LEVEL:
        verdict = Verdict.TIED
    elif adjusted_p >= 1 - LEVEL:
        verdict = Verdict.UNSETTLED
    else:
        verdict = Verdict.BETTER if comparison.change < 0 else Verdict.WORSE
    return replace(comparison, adjusted_p=adjusted_p, verdict=verdict)


def spread_of_runs(metric: str, a: Sequence[ScoredRun], b: Sequence[ScoredRun]) -> Spread | None:
    """On a benchmark of one task, the spread of the gap between two sets of runs."""
    return spread_within([run.parts(metric) for run in a], [run.parts(metric) for run in b])


class Family:
    """Comparisons of one model's corpora that are corrected for together."""

    def __init__(
        self,
        results: Results,
        model: str,
        pairs: Iterable[Pair],
        metric: str = "CRPS",
        tasks: np.ndarray | slice = ALL_TASKS,
        untested: int = 0,
    ) -> None:
        """The correction also covers `untested` pairs that could have been among `pairs`."""
        self._results, self._model, self._metric, self._tasks = results, model, metric, tasks
        self._datasets = DataSets(results.tasks["dataset"].to_numpy()[tasks])
        self._intervals: dict[Pair, Interval | None] = {}
        tested = {
            pair: bounds.p
            for pair in pairs
            if all(len(results.runs_of(model, name)) > 1 for name in pair)
            and self._is_fair(*pair)
            and (bounds := self._interval(*pair))
        }
        self.pairs = list(tested)
        self._adjusted = dict(
            zip(map(frozenset, tested), holm(list(tested.values()), untested).tolist(), strict=True)
        )

    def compare(self, a: str, b: str) -> Comparison:
        change = float(np.expm1(self._logs(a).mean() - self._logs(b).mean()))
        bounds, adjusted_p = self._interval(a, b), self._adjusted.get(frozenset((a, b)))
        verdict = Verdict.ONE_SEED if self._is_fair(a, b) else Verdict.UNFAIR
        found = Comparison(a, b, change, bounds, None, verdict)
        return found if bounds is None or adjusted_p is None else judged(found, adjusted_p)

    def _logs(self, corpus: str) -> np.ndarray:
        return self._results.log_scores(self._model, corpus, self._metric)[:, self._tasks]

    def _interval(self, a: str, b: str) -> Interval | None:
        if (a, b) not in self._intervals:
            runs = (self._results.runs_of(self._model, name) for name in (a, b))
            within = spread_of_runs(self._metric, *runs)
            self._intervals[a, b] = interval(self._logs(a), self._logs(b), self._datasets, within)
        return self._intervals[a, b]

    def _is_fair(self, a: str, b: str) -> bool:
        first, *others = (
            run for name in (a, b) for run in self._results.runs_of(self._model, name)
        )
        return all(run.budget == first.budget for run in others)


def removals(results: Results, model: str, metric: str) -> dict[str, Comparison]:
    """The even mixture without each part against the whole of it, from the part missed most."""
    trained = set(results.trained(model))
    pairs = {
        part: (corpus, EVEN_MIXTURE)
        for part, corpus in results.left_out.items()
        if {corpus, EVEN_MIXTURE} <= trained
    }
    family = Family(results, model, pairs.values(), metric)
    found = {part: family.compare(*pair) for part, pair in pairs.items()}
    return dict(sorted(found.items(), key=lambda item: -item[1].change))


@dataclass(frozen=True)
class Contest:
    """The comparisons among all of one model's corpora on one metric.

    The best corpus is picked on the scores that then test it. So the correction covers every pair
    that could have been reported, and not only the pairs with the winner.
    """

    best: str
    tested: list[Comparison]
    """Each with the lower score first."""
    others: list[Comparison]
    """Further pairs that are shown: those with a single seed, or the other way round."""
    corrected_for: int = 0
    """How many pairs the correction covers."""

    def between(self, a: str, b: str) -> Comparison:
        return self._by_pair[a, b]

    @cached_property
    def _by_pair(self) -> dict[Pair, Comparison]:
        return {(each.a, each.b): each for each in self.tested + self.others}


def contest(results: Results, model: str, metric: str, wanted: Iterable[Pair] = ()) -> Contest:
    """It holds each corpus against the best, the best against real data, and the `wanted` pairs."""
    ranked = results.ranked(model, metric)
    repeated = [name for name in ranked if len(results.runs_of(model, name)) > 1]
    # A lucky single seed must not displace the corpora about which something can be said.
    best = (repeated if len(repeated) > 1 else ranked)[0]
    shown = [
        *((name, best) for name in ranked),
        *((best, name) for name in results.trained(model, Kind.REAL)),
        *wanted,
    ]
    pairs = list(combinations(repeated[:MOST_FOR_ALL_PAIRS], 2))
    if len(repeated) > MOST_FOR_ALL_PAIRS:
        place = {name: place for place, name in enumerate(repeated)}
        both = (sorted(pair, key=place.__getitem__) for pair in shown if set(pair) <= place.keys())
        pairs = list(dict.fromkeys((a, b) for a, b in both if a != b))
    untested = math.comb(len(repeated), 2) - len(pairs)
    family = Family(results, model, pairs, metric, untested=untested)
    tested = {pair: family.compare(*pair) for pair in family.pairs}
    others = {(a, b): family.compare(a, b) for a, b in shown if a != b and (a, b) not in tested}
    return Contest(best, list(tested.values()), list(others.values()), len(tested) + untested)
