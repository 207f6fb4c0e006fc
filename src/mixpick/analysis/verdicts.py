"""Which corpus beats which for one model, once the number of comparisons is allowed for."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import combinations

import numpy as np

from mixpick.analysis.intervals import LEVEL, DataSets, Interval, holm, interval
from mixpick.analysis.results import ALL_TASKS, EVEN_MIXTURE, Results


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
    """One corpus against another. A negative change means that the first has the lower error."""

    change: float
    interval: Interval | None
    adjusted_p: float | None
    verdict: Verdict


class Family:
    """Comparisons of one model's corpora that are corrected for together."""

    def __init__(
        self,
        results: Results,
        model: str,
        pairs: Iterable[tuple[str, str]],
        metric: str = "CRPS",
        tasks: np.ndarray | slice = ALL_TASKS,
    ) -> None:
        self._results, self._model, self._metric, self._tasks = results, model, metric, tasks
        self._datasets = DataSets(results.tasks["dataset"].to_numpy()[tasks])
        self._intervals: dict[tuple[str, str], Interval | None] = {}
        tested = {
            pair: bounds.p
            for pair in pairs
            if all(len(results.runs_of(model, name)) > 1 for name in pair)
            and self._is_fair(*pair)
            and (bounds := self._interval(*pair))
        }
        self.pairs = list(tested)
        self._adjusted = dict(
            zip(map(frozenset, tested), holm(list(tested.values())).tolist(), strict=True)
        )

    def compare(self, a: str, b: str) -> Comparison:
        change = float(np.expm1(self._logs(a).mean() - self._logs(b).mean()))
        bounds, adjusted_p = self._interval(a, b), self._adjusted.get(frozenset((a, b)))
        if bounds is None or adjusted_p is None:
            verdict = Verdict.ONE_SEED if self._is_fair(a, b) else Verdict.UNFAIR
        elif bounds.p >= 1 - LEVEL:
            verdict = Verdict.TIED
        elif adjusted_p >= 1 - LEVEL:
            verdict = Verdict.UNSETTLED
        else:
            verdict = Verdict.BETTER if change < 0 else Verdict.WORSE
        return Comparison(change, bounds, adjusted_p, verdict)

    def _logs(self, corpus: str) -> np.ndarray:
        return self._results.log_scores(self._model, corpus, self._metric)[:, self._tasks]

    def _interval(self, a: str, b: str) -> Interval | None:
        if (a, b) not in self._intervals:
            self._intervals[a, b] = interval(self._logs(a), self._logs(b), self._datasets)
        return self._intervals[a, b]

    def _is_fair(self, a: str, b: str) -> bool:
        first, *others = (
            run for name in (a, b) for run in self._results.runs_of(self._model, name)
        )
        return all(run.budget == first.budget for run in others)


class Removals(Family):
    """Each corpus that lacks one part of the even mixture, against the whole of it."""

    def __init__(self, results: Results, model: str, metric: str = "CRPS") -> None:
        lacking = results.left_out
        pairs = [(corpus, EVEN_MIXTURE) for corpus in lacking.values()]
        super().__init__(results, model, pairs, metric)
        found = {part: self.compare(corpus, EVEN_MIXTURE) for part, corpus in lacking.items()}
        self.by_worth = dict(sorted(found.items(), key=lambda item: -item[1].change))
        """The comparison for each part, from the one that is missed most."""


class Contest(Family):
    """The comparisons among all of one model's corpora on one metric.

    The best corpus is picked on the scores that then test it. So the correction covers every pair
    that could have been reported, and not only the pairs with the winner.
    """

    @staticmethod
    @lru_cache(maxsize=32)
    def of(results: Results, model: str, metric: str) -> "Contest":
        """Most tables and figures need it, and its pairs are the square of the corpora."""
        return Contest(results, model, metric)

    def __init__(self, results: Results, model: str, metric: str = "CRPS") -> None:
        ranked = results.ranked(model, metric)
        self.repeated = [name for name in ranked if len(results.runs_of(model, name)) > 1]
        # A lucky single seed must not displace the corpora about which something can be said.
        self.best = (self.repeated if len(self.repeated) > 1 else ranked)[0]
        super().__init__(results, model, combinations(self.repeated, 2), metric)
