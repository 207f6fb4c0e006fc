"""Tables of the series that repeat each other, or a benchmark."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixpick.benchmark.opening import open_folder
from mixpick.corpus.copies import Copy, find_copies
from mixpick.series.gluonts_folders import open_dataset
from mixpick.series.reading import read_series
from mixpick.series.settings import ReadingOptions

TESTED = "Test points"
_COLUMNS = ["Series", "Repeats", "Points", "Share", "Start", "Its start", "Scale", "Offset"]


class Reference(NamedTuple):
    """A benchmark's series."""

    names: list[str]
    series: list[np.ndarray]
    cuts: list[int] | None
    """Where the earliest test period of each begins. A plain file has none."""


def read_reference(path: Path, options: ReadingOptions) -> Reference:
    if path.is_file():
        series = read_series(path, options).series
        return Reference(list(series), list(series.values()), None)
    benchmark = open_folder(path, None, None, None)
    values: list[np.ndarray] = []
    names, cuts = [], []
    for folder in dict.fromkeys(task.folder for task in benchmark.tasks):
        tests = [benchmark.load(task) for task in benchmark.tasks if task.folder == folder]
        values += tests[0].series
        cuts += np.min([test.cuts[:, 0] for test in tests], axis=0).tolist()
        for file in open_dataset(path / folder):
            for row, item in enumerate(file.ids):
                count = len(file.variates(row))
                names += [f"{folder}: {item}" + f"_dim{n}" * (count > 1) for n in range(count)]
    return Reference(names, values, cuts)


def duplicates(series: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Of two series that share values, the shorter or else the later is said to be the repeat."""
    names = sorted(series, key=lambda name: -len(series[name]))
    values = [series[name] for name in names]
    return _table(find_copies(values), names, values, names)


def overlap(series: Mapping[str, np.ndarray], reference: Reference) -> pd.DataFrame:
    values = list(series.values())
    copies = find_copies(values, reference.series)
    table = _table(copies, list(series), values, reference.names)
    if (cuts := reference.cuts) is None:
        return table
    table[TESTED] = np.array([copy.points_from(cuts[copy.other]) for copy in copies], int)
    return table.sort_values(TESTED, ascending=False, kind="stable")


def _table(
    copies: Sequence[Copy],
    names: Sequence[str],
    series: Sequence[np.ndarray],
    others: Sequence[str],
) -> pd.DataFrame:
    rows = [
        (
            *(names[copy.series], others[copy.other]),
            *(copy.points, copy.points / len(series[copy.series])),
            *copy.starts,
            *(copy.scale, copy.offset),
        )
        for copy in copies
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)
