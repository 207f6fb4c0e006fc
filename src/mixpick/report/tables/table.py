"""A table as text and numbers, before it is given a format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from mixpick.formatting import percent, percent_range, with_minus


@dataclass(frozen=True)
class Cell:
    text: str
    numbers: Mapping[str, float | None] | None = None
    """The unrounded numbers behind the text, by the suffix of their CSV column."""
    bold: bool = False
    underline: bool = False


NOTHING = Cell("–", {})
Row = Sequence[Cell | str]


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    columns: Sequence[str | tuple[str, str]]
    """Headings. A pair is a heading that spans several columns, and the one below it."""
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    grouped: bool = False
    """Whether rows that repeat their first cell are shown as one block."""

    @property
    def headings(self) -> list[tuple[str, str]]:
        return [("", column) if isinstance(column, str) else column for column in self.columns]

    @property
    def spans(self) -> list[tuple[str, int]]:
        """The upper headings and their widths, if there are any."""
        upper = [above for above, _ in self.headings]
        return [(above, len(list(run))) for above, run in groupby(upper)] if any(upper) else []

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [Cell(item) if isinstance(item, str) else item for item in row] for row in self.rows
        ]

    @property
    def numeric(self) -> list[bool]:
        columns = zip(*self.cells, strict=True)
        return [all(cell.numbers is not None for cell in column) for column in columns]

    @property
    def blocks(self) -> list[list[list[Cell]]]:
        """The rows as they are shown: a block gives its first cell only once."""
        if not self.grouped:
            return [self.cells]
        blocks = (list(rows) for _, rows in groupby(self.cells, key=lambda row: row[0].text))
        return [[first, *([Cell(""), *row[1:]] for row in rest)] for first, *rest in blocks]


def number(value: float | None, form: str = ".3f") -> Cell:
    return NOTHING if value is None else Cell(with_minus(format(value, form)), {"": value})


def count(value: int) -> Cell:
    return number(value, ",")


def change(value: float) -> Cell:
    return Cell(percent(value), {"": value})


def bounds(low: float, high: float) -> Cell:
    return Cell(percent_range(low, high), {" low": low, " high": high})


def over_seeds(scores: np.ndarray, digits: int) -> Cell:
    """Mean and sample standard deviation. One seed has no spread, which is not a spread of 0."""
    mean = float(scores.mean())
    if len(scores) == 1:
        return Cell(f"{mean:.{digits}f}", {"": mean, " sd": None})
    spread = float(scores.std(ddof=1))
    return Cell(f"{mean:.{digits}f} ± {spread:.{digits}f}", {"": mean, " sd": spread})


def bold_lowest(rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    """Embolden the lowest unrounded number of each column, if it has a rival."""
    columns = []
    for column in zip(*rows, strict=True):
        values = [(cell.numbers or {}).get("") for cell in column]
        known = [value for value in values if value is not None]
        columns.append(
            [
                replace(cell, bold=len(known) > 1 and value == min(known))
                for cell, value in zip(column, values, strict=True)
            ]
        )
    return [list(row) for row in zip(*columns, strict=True)]
