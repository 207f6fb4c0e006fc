"""The study's scores beside the authors'."""

from collections.abc import Iterator

import numpy as np

from mixpick.analysis.published_pairs import PAIRING_NOTE, pairings
from mixpick.analysis.results import METRICS, Results
from mixpick.formatting import plural
from mixpick.report.tables.table import Cell, Table, change, number

_COLUMNS = [(metric, side) for metric in METRICS for side in ("Study", "Authors", "Rel. Δ")]


def beside_published(results: Results, published: Results) -> Iterator[Table]:
    pairs = pairings(results, published)
    notes = [PAIRING_NOTE, *published.cautions]
    yield Table(
        "beside_published",
        "Beside the authors' results",
        f"Geometric means over all seeds and the {plural(len(pairs[0].ours), 'task')} that both "
        "have. Below zero, this study has the lower error.",
        ["Model", "Corpus", "Paper's label", *_COLUMNS],
        [
            [
                *(pair.model, pair.corpus, pair.label),
                *_cells(*(np.exp(np.log(x.to_numpy()).mean(0)) for x in (pair.ours, pair.theirs))),
            ]
            for pair in pairs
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
            [pair.model, pair.corpus, task, *_cells(ours, theirs)]
            for pair in pairs
            for task, ours, theirs in zip(
                pair.ours.index, pair.ours.to_numpy(), pair.theirs.to_numpy(), strict=True
            )
        ],
        notes,
        grouped=True,
    )


def _cells(ours: np.ndarray, theirs: np.ndarray) -> Iterator[Cell]:
    for own, other in zip(ours.tolist(), theirs.tolist(), strict=True):
        yield from (number(own), number(other), change(own / other - 1))
