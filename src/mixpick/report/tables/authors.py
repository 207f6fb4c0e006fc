"""The study's scores beside the authors'."""

from collections.abc import Iterable, Iterator

from mixpick.analysis.published_pairs import PublishedPairs
from mixpick.analysis.results import METRICS
from mixpick.analysis.stored import Missing, require
from mixpick.formatting import plural
from mixpick.report.tables.table import Cell, Table, change, number

PAIRING_NOTE = (
    "Blends are paired by configured real share, not by label: in the released configurations, "
    "the paper's 75-25 is a quarter real and its 25-75 three quarters. The authors' Chronos runs "
    "probably saw less real data than was configured."
)
_COLUMNS = [(metric, side) for metric in METRICS for side in ("Study", "Authors", "Rel. Δ")]


def beside_published(stored: PublishedPairs | Missing) -> Iterator[Table]:
    published = require(stored)
    notes = [PAIRING_NOTE, *published.cautions]
    yield Table(
        "beside_published",
        "Beside the authors' results",
        f"Geometric means over all seeds and the {plural(len(published.tasks), 'task')} that both "
        "have. Below zero, this study has the lower error.",
        ["Model", "Corpus", "Paper's label", *_COLUMNS],
        [
            [
                x.model,
                x.corpus,
                x.label,
                *_cells((x.ours.overall[m], x.theirs.overall[m]) for m in METRICS),
            ]
            for x in published.pairs
        ],
        notes,
        grouped=True,
    )
    yield Table(
        "beside_published_tasks",
        "Beside the authors' results, task by task",
        "Geometric means over seeds. Below zero, this study has the lower error.",
        ["Model", "Corpus", "Task", *_COLUMNS],
        [
            [
                *(pair.model, pair.corpus, task),
                *_cells((pair.ours.by_task[m][row], pair.theirs.by_task[m][row]) for m in METRICS),
            ]
            for pair in published.pairs
            for row, task in enumerate(published.tasks)
        ],
        notes,
        grouped=True,
    )


def _cells(scores: Iterable[tuple[float, float]]) -> Iterator[Cell]:
    for own, other in scores:
        yield from (number(own), number(other), change(own / other - 1))
