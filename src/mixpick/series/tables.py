"""A table whose rows can be named in a message."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.errors import MixpickError

LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_FEW_ROWS = 100_000


@dataclass(frozen=True)
class Table:
    path: Path
    names: list[str]
    columns: list[pa.ChunkedArray]
    """Text is trimmed, and an empty cell is null."""
    rows: np.ndarray
    """Each row's number in the file, from 1, as a spreadsheet shows it."""
    delimiter: str | None = None
    left_out: list[str] = field(default_factory=list)
    """In words. Each stage of reading adds what it does not pass on."""

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.names]

    def filled(self) -> list[int]:
        return [place for place, cells in enumerate(self.columns) if cells.null_count < len(cells)]

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self, columns=[c.take(rows) for c in self.columns], rows=self.rows[rows])

    def leave_out_all_but(self, used: Collection[int | None]) -> None:
        filled = set(self.filled())
        unused = [(name, p in filled) for p, name in enumerate(self.names) if p not in used]
        if names := [name or "(no name)" for name, full in unused if full]:
            self.left_out.append(listed("column", names))
        if names := [name for name, full in unused if name and not full]:
            self.left_out.append(listed("empty column", names))

    def error(self, row: int | np.integer, problem: str) -> MixpickError:
        return MixpickError(f"{self.path}, row {self.rows[row]}: {problem}")

    def joined(self, places: Sequence[int], glue: str) -> pa.ChunkedArray:
        """The columns as one of text, which is null where any of them is."""
        texts = [self.columns[place].cast(pa.string()) for place in places]
        return pc.binary_join_element_wise(*texts, glue) if texts[1:] else texts[0]

    def find(self, *names: str) -> int | None:
        """The column with the first of `names` that any has, whatever its case and spacing."""
        keys = self.keys
        for name in names:
            if self.names.count(name) == 1:
                return self.names.index(name)
            if keys.count(column_key(name)) > 1:
                raise MixpickError(f"{self.path} has the column {name!r} twice")
            if column_key(name) in keys:
                return keys.index(column_key(name))
        return None


def listed(noun: str, names: Sequence[str], most: int = 6) -> str:
    """
    >>> listed("column", ["a"]), listed("column", ["a", "b", "c"], most=2)
    ("the column 'a'", "the 3 columns 'a', 'b', …")
    """
    shown = ", ".join(repr(name[:40]) for name in names[:most]) + ", …" * (len(names) > most)
    counted = noun if len(names) == 1 else f"{len(names):,} {noun.removesuffix('s')}s"
    return f"the {counted} {shown}"


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def as_mask(flags: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Arrow's booleans in NumPy, with null as false."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def count_cells(column: pa.ChunkedArray | pa.Array) -> int:
    """Each item of a list counts."""
    return count_cells(pc.list_flatten(column)) if isinstance(column.type, LISTS) else len(column)


def tidied(
    path: Path, cells: pa.Table, rows: np.ndarray | None = None, delimiter: str | None = None
) -> Table:
    names = [re.sub(r"^(__index_level_\d+__|Unnamed: \d+)$", "", n) for n in cells.column_names]
    columns = [_trimmed(column) for column in cells.columns]
    rows = np.arange(1, len(cells) + 1) if rows is None else rows
    filled = np.zeros(len(rows), bool)
    for column in columns:
        filled |= as_mask(column.is_valid())
    if not filled.any():
        raise ValueError("it holds no rows of data")
    table = Table(path, [name.strip(' \t"') for name in names], columns, rows, delimiter)
    return table if filled.all() else table.take(np.flatnonzero(filled))


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return column
    if len(column) < _FEW_ROWS:  # A wide table's many small chunks each cost a call.
        column = pa.chunked_array([column.combine_chunks()])
    # Quotes are left over where a space follows the delimiter.
    texts = (pc.utf8_trim(chunk.cast(pa.string()), ' \t\xa0"') for chunk in column.chunks)
    return pa.chunked_array([nulled(t, pc.equal(t, "")) for t in texts], pa.string())


def nulled(cells: pa.Array | pa.ChunkedArray, where: pa.Array | pa.ChunkedArray) -> Any:
    return pc.if_else(where, None, cells) if pc.any(where).as_py() else cells
