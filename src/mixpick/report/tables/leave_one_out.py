"""What each generator is worth to the even mixture."""

from collections.abc import Iterator

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import EVEN_MIXTURE, Results
from mixpick.formatting import plural
from mixpick.report.tables.ranking import VERDICT_COLUMNS, method_note, verdict_cells
from mixpick.report.tables.scores import UNIT
from mixpick.report.tables.table import NOTHING, Cell, Row, Table, number


def removals_counted(comparisons: Comparisons) -> str:
    """How many parts each model left out, in words."""
    counts = sorted({len(own["CRPS"]) for own in comparisons.removals.values()})
    return " or ".join(map(str, counts))


def worth(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    if not comparisons.removals:
        return
    rows: list[Row] = []
    for model, by_metric in comparisons.removals.items():
        for metric, removals in by_metric.items():
            whole = number(results.score(model, EVEN_MIXTURE, metric))
            rows.append([model, metric, "nothing", whole, *[NOTHING] * 3, Cell("reference")])
            for part, each in removals.items():
                score = number(results.score(model, each.a, metric))
                rows.append([model, metric, part, score, *verdict_cells(each)])
    family = f"the {removals_counted(comparisons)} removals of a model and metric"
    yield Table(
        "leave_one_out",
        "What each generator is worth",
        f"{EVEN_MIXTURE} without one generator, at the same size, against the full mixture, over "
        f"{plural(len(results.tasks), 'task')}. {UNIT} Above zero, the error rises without the "
        "generator, so it helps. Two generators that can replace each other both look "
        f"dispensable. {method_note(results, family)}",
        ["Model", "Metric", "Left out", "Score", *VERDICT_COLUMNS],
        rows,
        grouped=True,
    )
