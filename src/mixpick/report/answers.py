"""What to train each model on, in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import BASELINE, EVEN_MIXTURE, REAL, Kind, Results
from mixpick.analysis.verdicts import Comparison, Contest, Verdict
from mixpick.formatting import listed, plural
from mixpick.layout import RESULTS, Layout, Run
from mixpick.report.headline import gap, with_interval

_WHY_NO_VERDICT = {
    Verdict.ONE_SEED: "because one seed cannot show the noise between runs",
    Verdict.UNFAIR: "because the budgets differ",
}


@dataclass(frozen=True)
class Answer:
    model: str
    best: str
    standing: str
    """How firmly `best` leads."""
    findings: dict[str, str]
    """Sentences under their headings."""


def answer(results: Results, comparisons: Comparisons, model: str) -> Answer:
    contest = comparisons.contests[model]["CRPS"]
    best = contest.best
    others = {name: contest.between(name, best) for name in results.ranked(model) if name != best}
    having = {
        verdict: [name for name, comparison in others.items() if comparison.verdict is verdict]
        for verdict in Verdict
    }
    tied, unsettled = having[Verdict.TIED], having[Verdict.UNSETTLED]
    scores = {name: results.score(model, name) for name in results.ranked(model)}
    ahead = [name for name in others if scores[name] < scores[best]]

    findings = {"Score": _score(results, model, best)}
    if tied:
        findings["Tied with"] = f"{listed(tied, 12)}."
    if unsettled:
        findings["Not settled against"] = (
            f"{listed(unsettled, 12)}. Among {contest.corrected_for:,} comparisons, "
            "its lead may be chance."
        )
    if having[Verdict.WORSE]:
        findings["Better than"] = f"{listed(having[Verdict.WORSE], 12)}."
    findings["Against real data alone"] = _against_real(results, model, contest)
    if model in comparisons.removals:
        findings["Leaving one out"] = _removals(comparisons.removals[model]["CRPS"])
    undecided = [
        f"Against {listed(having[verdict], 4)}, {reason}."
        for verdict, reason in _WHY_NO_VERDICT.items()
        if having[verdict]
    ]
    if ahead:
        names = listed((f"{name} ({scores[name]:.3f})" for name in ahead), 5)
        undecided.append(f"On one seed, {names} scored lower.")
    if undecided:
        findings["No verdict"] = " ".join(undecided)

    standing = "The best corpus" + (" of those with several seeds" if ahead else "")
    if not others:
        standing = f"The only corpus of this {'study' if len(results.corpora) == 1 else 'model'}"
    elif tied or unsettled:
        standing += ", but others are tied with it" if tied else ", but its lead is not settled"
    elif having[Verdict.WORSE]:
        standing += ", by a clear margin" + (" where there is a verdict" if undecided else "")
    else:
        standing += ", but there is no verdict"
    return Answer(model, best, standing, findings)


def checkpoint(results: Results, model: str, corpus: str) -> str:
    """That of the first seed. Picking a seed by its test score would flatter it."""
    run = Run(model, corpus, results.runs_of(model, corpus)[0].seed)
    return (Layout(RESULTS / results.name).run(run) / "model").as_posix()


def _score(results: Results, model: str, corpus: str) -> str:
    crps, mase = (results.score(model, corpus, metric) for metric in ("CRPS", "MASE"))
    seeds = plural(len(results.runs_of(model, corpus)), "seed")
    return (
        f"CRPS {crps:.3f} and MASE {mase:.3f}, from {seeds}. {BASELINE.capitalize()} scores 1, "
        "and lower is better."
    )


def _against_real(results: Results, model: str, contest: Contest) -> str:
    real = results.trained(model, Kind.REAL)
    if not real:
        return "Not known: no run of this model had real data alone."
    real = [name for name in real if set(results.corpora[name].shares) == {REAL}] or real
    if contest.best in real:
        return "No gain: this is real data alone."
    comparison = contest.between(contest.best, real[0])
    verdict = comparison.verdict.capitalize()
    return f"{verdict}: its CRPS is {gap(comparison.change)}{with_interval(comparison)}."


def _removals(found: Mapping[str, Comparison]) -> str:
    sentences = [
        f"{EVEN_MIXTURE} is {verdict} without {'any one of ' * (len(parts) > 1)}{listed(parts)}."
        for verdict in (Verdict.WORSE, Verdict.BETTER)
        if (parts := [part for part, each in found.items() if each.verdict is verdict])
    ]
    return " ".join(sentences) or f"No single part is shown to help or to harm {EVEN_MIXTURE}."
