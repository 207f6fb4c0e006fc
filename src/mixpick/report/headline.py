"""Whether the winner beats the best reference, and the answers to a study's questions, in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from mixpick.analysis.questions import Answered
from mixpick.analysis.references import Standing
from mixpick.analysis.seeds import MOST_SEEDS
from mixpick.analysis.verdicts import Comparison, Verdict
from mixpick.formatting import listed, percent, plural

_AGAINST_A_REFERENCE = {Verdict.BETTER: "beats", Verdict.WORSE: "loses to"}
_AGAINST_A_CORPUS = {
    Verdict.BETTER: "is better than",
    Verdict.WORSE: "is worse than",
    Verdict.TIED: "is tied with",
    Verdict.UNSETTLED: "is not clearly different from",
}


@dataclass(frozen=True)
class Headline:
    title: str
    sentences: list[str]


def gap(change: float) -> str:
    return f"{abs(change):.1%} {'lower' if change < 0 else 'higher'}"


def with_interval(comparison: Comparison) -> str:
    bounds = comparison.interval
    return f" (95% interval: {percent(bounds.low)} to {percent(bounds.high)})" if bounds else ""


def against_references(standing: Standing, winner: str = "") -> Headline:
    winner = winner or f"{standing.model} trained on {standing.corpus}"
    crps, mase = standing.against_best.values()
    title = f"{winner} {_outcome(crps)} the best reference, {crps.b}"
    if _outcome(mase) != _outcome(crps):
        title += f", on CRPS. On MASE it {_outcome(mase)} {'it' if mase.b == crps.b else mase.b}"
    sentences = [
        f"Its {metric} is {gap(each.change)} than that of {each.b}{with_interval(each)}."
        for metric, each in standing.against_best.items()
    ]
    if open_on := [x for x, y in standing.against_best.items() if y.verdict is Verdict.UNSETTLED]:
        sentences.append(
            f"It was picked as the best of several, so its lead on {listed(open_on)} may be chance."
        )
    if not standing.allows_for_data:
        sentences.append(
            "The scores are from one data set, and do not show how the errors vary within it. "
            + (
                "So the interval allows for seeds only."
                if crps.interval
                else "So there is no interval."
            )
        )
    return Headline(f"{title}.", sentences)


def _outcome(comparison: Comparison) -> str:
    open_ended = "is not shown to beat" if comparison.change < 0 else "does not beat"
    return _AGAINST_A_REFERENCE.get(comparison.verdict, open_ended)


def of_question(answered: Answered) -> Headline:
    crps = answered.by_metric["CRPS"]
    outcome = _AGAINST_A_CORPUS.get(crps.verdict, "cannot be judged against")
    sentences = [*_effects(answered.by_metric), *filter(None, [seed_advice(answered)])]
    return Headline(f"For {answered.model}, {crps.a} {outcome} {crps.b}.", sentences)


def _effects(by_metric: Mapping[str, Comparison]) -> list[str]:
    return [f"{name} is {gap(x.change)}{with_interval(x)}." for name, x in by_metric.items()]


def seed_advice(answered: Answered) -> str:
    crps, advice = answered.by_metric["CRPS"], answered.advice
    if crps.verdict is Verdict.ONE_SEED:
        return "One seed cannot show the noise between runs: give the study three seeds."
    if crps.verdict is Verdict.UNFAIR:
        return "The two were trained with different budgets."
    if advice is None:
        return ""
    if advice.seeds:
        return f"If the gap is real, {plural(advice.seeds, 'seed')} in all would likely settle it."
    if abs(crps.change) < advice.least_gap:
        return (
            "More seeds cannot settle a gap of this size: the benchmark's data disagree too much "
            f"to show one below {advice.least_gap:.1%}. Score on more data."
        )
    return f"A gap of this size would need more than {MOST_SEEDS} seeds."
