"""The tables behind the report's first screen: questions, references, and carrying over."""

from collections.abc import Iterator

from mixpick.analysis.carry_over import CLEAR_GAP, FEWEST_CORPORA, Estimate
from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import Results, Unavailable
from mixpick.formatting import with_minus
from mixpick.report.headline import seed_advice
from mixpick.report.tables.ranking import VERDICT_COLUMNS, method_note, verdict_cells
from mixpick.report.tables.table import NOTHING, Cell, Row, Table, count, number


def questions(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    rows: list[Row] = []
    for answered in comparisons.questions:
        seeds = answered.advice and answered.advice.seeds
        for metric, each in answered.by_metric.items():
            needed = count(seeds) if seeds and metric == "CRPS" else NOTHING
            rows.append(
                [answered.model, f"{each.a} vs {each.b}", metric, *verdict_cells(each), needed]
            )
    if rows:
        yield Table(
            "questions",
            "The study's questions",
            "Below zero, the first corpus has the lower error. "
            + method_note(results, "the study's questions"),
            ["Model", "Question", "Metric", *VERDICT_COLUMNS, "Seeds to settle"],
            rows,
            [
                f"{x.model}, {x.by_metric['CRPS'].a} vs {x.by_metric['CRPS'].b}: {seed_advice(x)}"
                for x in comparisons.questions
                if x.advice and not x.advice.seeds
            ],
            grouped=True,
        )


def references(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    standing = comparisons.standing
    yield Table(
        "references",
        "The winner against the best reference",
        f"The winner is {standing.model} trained on {standing.corpus}. Below zero, it has the "
        "lower error. With one seed, the interval holds for that one run. To be better, the winner "
        "must survive Bonferroni's correction over all models and corpora in the study.",
        ["Metric", "Best reference", "Winner", "Reference", *VERDICT_COLUMNS],
        [
            [
                *(metric, each.b, number(results.score(standing.model, standing.corpus, metric))),
                *(number(results.reference_score(each.b, metric)), *verdict_cells(each)),
            ]
            for metric, each in standing.against_best.items()
        ],
    )


def carry_over(comparisons: Comparisons) -> Iterator[Table]:
    if not comparisons.carry_over:
        raise Unavailable(f"it needs {FEWEST_CORPORA} of the paper's generators and mixed11")
    yield Table(
        "carry_over",
        "Does it carry over?",
        "This study's ranking of the paper's synthetic corpora by CRPS, against that of the "
        "full-size runs on GIFT-Eval's 97 tasks. The correlation is Spearman's. A pair is clear if "
        f"its full-size scores are over {CLEAR_GAP:.0%} apart. The intervals resample corpora, "
        "data sets and seeds, and take the full-size scores as exact.",
        [
            *("Model", "Full-size model", "Corpora"),
            *(("Rank correlation", heading) for heading in ("Value", "95% CI")),
            *(("Clear pairs", heading) for heading in ("N", "Same order", "95% CI")),
        ],
        [
            [
                *(each.model, each.full_size, count(len(each.scores))),
                *_cells(each.correlation, ".2f"),
                *(count(each.pairs), *_cells(each.same_order, ".0%")),
            ]
            for each in comparisons.carry_over
        ],
        ["The full-size scores are from the authors of Mix, Don't Pick (arXiv:2606.09912)."],
        grouped=True,
    )


def _cells(estimate: Estimate, form: str) -> list[Cell]:
    text = with_minus(f"[{estimate.low:{form}}, {estimate.high:{form}}]")
    return [
        number(estimate.value, form),
        Cell(text, {" low": estimate.low, " high": estimate.high}),
    ]
