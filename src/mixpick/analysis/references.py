"""The best corpus of each model against the references."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mixpick.analysis.intervals import DataSets, Spread, interval
from mixpick.analysis.results import METRICS, Results
from mixpick.analysis.verdicts import Comparison, Verdict, judged, spread_of_runs


@dataclass(frozen=True)
class Standing:
    """`model` on `corpus` is the study's winner."""

    model: str
    corpus: str
    against_best: dict[str, Comparison]
    """By metric, the winner against the reference that is best on that metric."""
    gaps: dict[str, dict[str, Comparison]]
    """By model and reference, the reference's CRPS against that of the model's best corpus."""
    allows_for_data: bool
    """Whether the winner's intervals allow for the choice of data, and not only for seeds."""


def standing(results: Results, best: Mapping[str, str]) -> Standing:
    """`best` is the corpus that each model's ranking is measured from."""
    leaders = ((model, results.ranked(model)[0]) for model in results.models)
    model, winner = min(leaders, key=lambda each: results.score(*each))
    candidates = sum(len(results.trained(name)) for name in results.models)
    against_best = {}
    for metric in METRICS:
        rival = min(results.all_references, key=lambda x: results.reference_score(x, metric))
        found = _against(results, model, winner, rival, metric)
        # Picking the winner flatters a win, and never a loss.
        tries = candidates if found.change < 0 else 1
        bounds = found.interval
        against_best[metric] = judged(found, min(1, tries * bounds.p)) if bounds else found
    gaps = {
        name: {x: _reversed(_against(results, name, corpus, x)) for x in results.all_references}
        for name, corpus in best.items()
    }
    within = _within(results, model, winner, against_best["CRPS"].b, "CRPS")
    return Standing(
        model, winner, against_best, gaps, bool(within) or results.tasks["dataset"].nunique() > 1
    )


def _within(
    results: Results, model: str, corpus: str, reference: str, metric: str
) -> Spread | None:
    return spread_of_runs(
        metric, results.runs_of(model, corpus), [results.all_references[reference]]
    )


def _against(
    results: Results, model: str, corpus: str, reference: str, metric: str = "CRPS"
) -> Comparison:
    ours, theirs = (
        results.log_scores(model, corpus, metric),
        results.reference_logs(reference, metric),
    )
    within = _within(results, model, corpus, reference, metric)
    bounds = interval(ours, theirs[None], DataSets(results.tasks["dataset"]), within, exact_b=True)
    change = float(np.expm1(ours.mean() - theirs.mean()))
    return Comparison(corpus, reference, change, bounds, None, Verdict.ONE_SEED)


def _reversed(found: Comparison) -> Comparison:
    def inverse(change: float) -> float:
        return -change / (1 + change)

    bounds = found.interval
    bounds = bounds and replace(bounds, low=inverse(bounds.high), high=inverse(bounds.low))
    return replace(found, a=found.b, b=found.a, change=inverse(found.change), interval=bounds)
