"""Values as float32, from numbers or from text with either decimal mark."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.logs import logger
from mixpick.series.tables import Table, as_mask

_MISSING = ("na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", ".", "..")
_SPACES = " '’\xa0\u202f\u2009"
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_PROBED_CELLS = 50
_LIKE_A_NUMBER = re.compile(rf"\W*\d[\d.,{_SPACES}]*([eE][-+]?\d+|\D*)")


def _pattern(decimal: str) -> str:
    mark, other = _MARKS[decimal]
    whole = rf"(\d+|[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+)"
    return rf"^[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def holds_numbers(column: pa.ChunkedArray) -> bool:
    """Whether it is meant as numbers. One that has a few bad cells is, and is refused later."""
    if column.type != pa.string():
        return is_numeric(column.type)
    cells = column.drop_null()[:_PROBED_CELLS].to_pylist()
    words = [cell for cell in cells if not _LIKE_A_NUMBER.fullmatch(cell)]
    missing = sum(word.lower() in _MISSING for word in words)
    return 2 * (len(words) - missing) <= len(cells) - missing


def _without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(_MISSING)), None, cells)


def read_numbers(table: Table, places: Sequence[int], decimal: str | None) -> list[np.ndarray]:
    """The columns at `places`, with NaN for a missing value. They share one decimal mark."""
    columns = {place: table.columns[place] for place in places}
    texts = {p: _without_missing(c) for p, c in columns.items() if c.type == pa.string()}
    if texts:
        mark, other = _MARKS[_decimal_mark(table, texts, decimal)]
        for place, cells in texts.items():
            if pc.any(pc.match_substring_regex(cells, f"[{other}{_SPACES}−]")).as_py():
                cells = pc.replace_substring_regex(cells, f"[{other}{_SPACES}]", "")
                cells = pc.replace_substring(cells, "−", "-")
            columns[place] = pc.replace_substring(cells, ",", ".") if mark == "," else cells
    numbers = []
    for place, cells in columns.items():
        if place not in texts and not is_numeric(cells.type):
            raise table.error(0, f"{table.names[place]!r} holds {cells.type}, and not numbers")
        values = as_float32(cells)
        for row in np.flatnonzero(np.isinf(values)):
            raise table.error(row, f"{_cell(table, place, row)} {TOO_LARGE}")
        numbers.append(values)
    return numbers


TOO_LARGE = "is too large for float32, which ends at 3.4e38: rescale it, or leave it empty"


def as_float32(cells: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Always by way of float64, so that every format rounds alike. An overflow is infinite."""
    with np.errstate(over="ignore"):
        exact = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return exact.astype(np.float32)


def _cell(table: Table, place: int, row: int | np.integer) -> str:
    return f"{str(table.columns[place][int(row)])[:60]!r} in the column {table.names[place]!r}"


def _decimal_mark(table: Table, texts: dict[int, pa.ChunkedArray], given: str | None) -> str:
    cells = pa.chunked_array([chunk for column in texts.values() for chunk in column.chunks])

    def refuse(index: int | np.integer, problem: str) -> ValueError:
        column, row = divmod(int(index), len(table.rows))
        return table.error(row, f"{_cell(table, list(texts)[column], row)} {problem}")

    misfits = {
        decimal: as_mask(pc.invert(pc.match_substring_regex(cells, _pattern(decimal))))
        for decimal in ([given] if given else _MARKS)
    }
    best = min(misfits, key=lambda decimal: misfits[decimal].sum())
    for index in np.flatnonzero(misfits[best]):
        if signs := re.search(r"[%$€£¥₹]", str(cells[int(index)])):
            raise refuse(index, f"is not a plain number: remove the {signs[0]} from the column")
        raise refuse(index, f"is not a number with a decimal {best}: correct it, or leave it empty")
    if given or any(misfit.any() for misfit in misfits.values()):
        return best
    marked = np.flatnonzero(as_mask(pc.match_substring_regex(cells, "[.,]")))
    if not len(marked):
        return best
    doubt = refuse(
        marked[0],
        "may have a decimal mark or a thousands separator, and no other value tells which: "
        "set the reading option `decimal` to point or comma",
    )
    # This is what the format "%.3f" writes, so it is too common to refuse.
    all_have_points = pc.all(pc.match_substring(cells, ".")).as_py()
    if table.delimiter != "," or not all_have_points:
        raise doubt
    logger.warning("%s. It is read as a decimal point, as is usual between commas.", doubt)
    return best
