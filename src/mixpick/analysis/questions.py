"""The comparisons that a study asked for before it ran, corrected only for one another."""

from dataclasses import dataclass

from mixpick.analysis.intervals import DataSets, holm
from mixpick.analysis.results import METRICS, Results
from mixpick.analysis.seeds import Advice, advise
from mixpick.analysis.verdicts import Comparison, Family, Verdict, judged, spread_of_runs


@dataclass(frozen=True)
class Answered:
    model: str
    by_metric: dict[str, Comparison]
    advice: Advice | None
    """On CRPS, if that is tied or not settled."""


def answer_questions(results: Results) -> list[Answered]:
    by_metric = {metric: _corrected(results, metric) for metric in METRICS}
    tested = sum(each.adjusted_p is not None for each in by_metric["CRPS"])
    answers = []
    for place, (model, a, b) in enumerate(results.questions):
        found, advice = {metric: each[place] for metric, each in by_metric.items()}, None
        if found["CRPS"].verdict in (Verdict.TIED, Verdict.UNSETTLED):
            ours, theirs = (results.log_scores(model, name, "CRPS") for name in (a, b))
            within = spread_of_runs("CRPS", results.runs_of(model, a), results.runs_of(model, b))
            advice = advise(
                ours, theirs, DataSets(results.tasks["dataset"]), within, questions=tested
            )
        answers.append(Answered(model, found, advice))
    return answers


def _corrected(results: Results, metric: str) -> list[Comparison]:
    found = [
        Family(results, model, [(a, b)], metric).compare(a, b) for model, a, b in results.questions
    ]
    tested = {place: x.adjusted_p for place, x in enumerate(found) if x.adjusted_p is not None}
    for place, adjusted in zip(tested, holm(list(tested.values())).tolist(), strict=True):
        found[place] = judged(found[place], adjusted)
    return found
