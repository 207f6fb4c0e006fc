"""Values as float64, from numbers or from text with either decimal mark."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.logs import logger
from mixpick.series.missing import without_codes
from mixpick.series.settings import ReadingOptions
from mixpick.series.tables import Table, as_mask, nulled

MISSING = (
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "\\n", "?", ":", "***", "****"),
    *("-", "--", "–", "—", ".", "..", "...", "…"),
)
_SPACES = " '’\xa0\u202f\u2009"
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_PROBED_CELLS = 50
_LIKE_A_NUMBER = re.compile(rf"\W*\d[\d.,{_SPACES}]*([eE][-+]?\d+|\D*)")


def _pattern(decimal: str) -> str:
    mark, other = _MARKS[decimal]
    whole = rf"(\d+|[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+)"
    return rf"^[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"


_NUMBER = re.compile("|".join(map(_pattern, _MARKS)))


def is_number(text: str) -> bool:
    return bool(_NUMBER.match(text.strip()))


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def holds_numbers(column: pa.ChunkedArray, codes: Sequence[str] | None) -> bool:
    """Whether it is meant as numbers. One that has a few bad cells is, and is refused later."""
    if column.type != pa.string():
        return is_numeric(column.type) or pa.types.is_null(column.type)
    column = column.drop_null()  # Words may fill the start, until a sensor begins to work.
    probed = [*column[:_PROBED_CELLS].to_pylist(), *column[-_PROBED_CELLS:].to_pylist()]
    return _mostly_numbers(probed[:_PROBED_CELLS], codes) or _mostly_numbers(probed, codes)


def _mostly_numbers(cells: list[str], codes: Sequence[str] | None) -> bool:
    words = [cell for cell in cells if not _LIKE_A_NUMBER.fullmatch(cell)]
    missing = sum(word.lower() in MISSING or word in (codes or ()) for word in words)
    return 2 * (len(words) - missing) <= len(cells) - missing


def read_numbers(table: Table, places: Sequence[int], options: ReadingOptions) -> list[np.ndarray]:
    """The columns at `places`, with NaN for a missing value. They share one decimal mark."""
    columns = {place: table.columns[place] for place in places}
    words = pc.ascii_lower(pa.array([*MISSING, *(options.missing or ())]))
    texts = {
        place: nulled(cells, pc.is_in(pc.ascii_lower(cells), words))
        for place, cells in columns.items()
        if cells.type == pa.string()
    }
    if texts:
        mark, other = _MARKS[_decimal_mark(table, texts, options.decimal)]
        for place, cells in texts.items():
            if pc.any(pc.match_substring_regex(cells, f"[{other}{_SPACES}−]")).as_py():
                cells = pc.replace_substring_regex(cells, f"[{other}{_SPACES}]", "")
                cells = pc.replace_substring(cells, "−", "-")
            columns[place] = pc.replace_substring(cells, ",", ".") if mark == "," else cells
    numbers = []
    for place, cells in columns.items():
        if place not in texts and not holds_numbers(cells, None):
            raise table.error(0, f"{table.names[place]!r} holds {cells.type}, and not numbers")
        values = without_codes(as_float64(cells), options.missing)
        for row in np.flatnonzero(too_large(values)):
            raise table.error(row, f"{_cell(table, place, row)} {TOO_LARGE}")
        numbers.append(values)
    return numbers


TOO_LARGE = "is too large for float32, which ends at 3.4e38: rescale it, or leave it empty"


def too_large(values: np.ndarray) -> np.ndarray:
    """Models train in float32."""
    return np.abs(values) > np.finfo(np.float32).max


def as_float64(cells: pa.ChunkedArray | pa.Array) -> np.ndarray:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _cell(table: Table, place: int, row: int | np.integer) -> str:
    return f"{str(table.columns[place][int(row)])[:60]!r} in the column {table.names[place]!r}"


def _decimal_mark(table: Table, texts: dict[int, pa.ChunkedArray], given: str | None) -> str:
    cells = pa.chunked_array([chunk for column in texts.values() for chunk in column.chunks])

    def refuse(index: int | np.integer, problem: str) -> ValueError:
        column, row = divmod(int(index), len(table.rows))
        return table.error(row, f"{_cell(table, list(texts)[column], row)} {problem}")

    def unfit(cells: pa.ChunkedArray, decimal: str) -> np.ndarray:
        return as_mask(pc.invert(pc.match_substring_regex(cells, _pattern(decimal))))

    # The first cells mostly rule one mark out, which saves a pass over all.
    fitting = [decimal for decimal in _MARKS if not unfit(cells[:1000], decimal).any()]
    if not given and len(fitting) == 1 and not unfit(cells, fitting[0]).any():
        return fitting[0]
    misfits = {decimal: unfit(cells, decimal) for decimal in ([given] if given else _MARKS)}
    best = min(misfits, key=lambda decimal: misfits[decimal].sum())
    for index in np.flatnonzero(misfits[best]):
        if signs := re.search(r"[%$€£¥₹]", str(cells[int(index)])):
            raise refuse(index, f"is not a plain number: remove the {signs[0]} from the column")
        remedy = "correct it or, if it stands for no value, name it in the reading option `missing`"
        raise refuse(index, f"is not a number with a decimal {best}: {remedy}")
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
