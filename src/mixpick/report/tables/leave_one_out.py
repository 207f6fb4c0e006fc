"""What each generator is worth to the even mixture."""

from collections.abc import Iterator

from mixpick.analysis.results import EVEN_MIXTURE, METRICS, Results
from mixpick.analysis.verdicts import Removals
from mixpick.formatting import plural
from mixpick.report.tables.ranking import VERDICT_COLUMNS, method_note, verdict_cells
from mixpick.report.tables.scores import UNIT
from mixpick.report.tables.table import NOTHING, Cell, Row, Table, number


def worth(results: Results) -> Iterator[Table]:
    if not results.left_out:
        return
    rows: list[Row] = []
    for model in results.models:
        for metric in METRICS:
            removals = Removals(results, model, metric)
            whole = number(results.score(model, EVEN_MIXTURE, metric))
            rows.append([model, metric, "nothing", whole, *[NOTHING] * 3, Cell("reference")])
            for part in removals.by_worth:
                corpus = results.left_out[part]
                score = number(results.score(model, corpus, metric))
                cells = verdict_cells(removals, corpus, EVEN_MIXTURE)
                rows.append([model, metric, part, score, *cells])
    family = f"the {len(results.left_out)} removals of a model and metric"
    yield Table(
        "leave_one_out",
        "What each generator is worth",
        f"{EVEN_MIXTURE} without one generator, at the same size, against the whole of it, over "
        f"{plural(len(results.tasks), 'task')}. {UNIT} Above zero, the error rises without the "
        "generator, which so earns its place. Two that stand in for each other both look "
        f"dispensable. {method_note(results, family)}",
        ["Model", "Metric", "Left out", "Score", *VERDICT_COLUMNS],
        rows,
        grouped=True,
    )
