"""The tables that the verdicts are read from."""

from collections.abc import Iterator

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import METRICS, Results, Unavailable
from mixpick.analysis.verdicts import Comparison
from mixpick.formatting import plural
from mixpick.report.tables.scores import UNIT, blend_notes
from mixpick.report.tables.table import NOTHING, Cell, Row, Table, bounds, change, count, number

VERDICT_COLUMNS = ("Rel. Δ", "95% CI", "Adjusted p", "Verdict")


def method_note(
    results: Results, family: str = "all pairs of a model's corpora with several seeds"
) -> str:
    """`family` names the comparisons that are corrected for together."""
    datasets = results.tasks["dataset"].nunique()
    data = f"the {datasets} data sets" if datasets > 1 else "test windows"
    scope = (
        f"Intervals account for the choice of {data} and, where both corpora have "
        "several seeds, for noise between seeds."
        if datasets > 1 or all("parts" in run.evaluation for run in results.runs)
        else "With one data set, intervals account for seeds only and apply to that data set alone."
    )
    has_two = any(len(results.runs_of(run.model, run.corpus)) == 2 for run in results.runs)
    caveat = " Two seeds measure noise only roughly: use three to publish." if has_two else ""
    return (
        f"{scope} Tied means that the interval includes zero: the study cannot tell them apart. "
        f"Better and worse need significance after Holm's correction over {family}. "
        f"Otherwise the verdict is: not settled.{caveat}"
    )


def verdict_cells(comparison: Comparison) -> list[Cell]:
    interval, p = comparison.interval, comparison.adjusted_p
    return [
        change(comparison.change),
        bounds(interval.low, interval.high) if interval else NOTHING,
        Cell("<0.001", {"": p}) if p is not None and p < 0.001 else number(p),
        Cell(comparison.verdict.value),
    ]


def ranking(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    rows: list[Row] = []
    for model in results.models:
        contest = comparisons.contests[model]["CRPS"]
        ranked: list[tuple[float, Row]] = []
        for name, gap in comparisons.standing.gaps[model].items():
            scores = [number(results.reference_score(name, metric)) for metric in METRICS]
            cells = [NOTHING, *scores, *verdict_cells(gap)[:3], Cell("reference")]
            ranked.append((results.reference_score(name), [model, name, *cells]))
        for name in results.trained(model):
            scores = [number(results.score(model, name, metric)) for metric in METRICS]
            seeds = count(len(results.runs_of(model, name)))
            if name == contest.best:
                row = [Cell(name, bold=True), seeds, *scores, *[NOTHING] * 3, Cell("best")]
            else:
                row = [
                    Cell(name),
                    seeds,
                    *scores,
                    *verdict_cells(contest.between(name, contest.best)),
                ]
            ranked.append((results.score(model, name), [model, *row]))
        rows += [row for _, row in sorted(ranked, key=lambda entry: entry[0])]
    yield Table(
        "ranking",
        "Ranking",
        f"Geometric means over {plural(len(results.tasks), 'task')}, averaged over seeds. {UNIT} "
        "Each row is compared on CRPS with the corpus in bold: the best of those with several "
        f"seeds, or the best of all if fewer than two have several. {method_note(results)}",
        ["Model", "Corpus", "Seeds", *METRICS, *VERDICT_COLUMNS],
        rows,
        blend_notes(results),
        grouped=True,
    )


def verdicts(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    rows: list[Row] = []
    for model in results.models:
        for metric in METRICS:
            rows += [
                [model, f"{each.a} vs {each.b}", metric, *verdict_cells(each)]
                for each in comparisons.contests[model][metric].tested
            ]
    if not rows:
        raise Unavailable("it needs two corpora with several seeds and equal budgets")
    yield Table(
        "verdicts",
        "Every pair that has a verdict",
        f"Below zero, the first corpus has the lower error. {method_note(results)}",
        ["Model", "Comparison", "Metric", *VERDICT_COLUMNS],
        rows,
        blend_notes(results),
        grouped=True,
    )
