"""A CSV, Parquet or Arrow file as a table whose rows can be named in a message."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from mixpick.corpus.own.settings import MOST_POINTS, require_file
from mixpick.errors import MixpickError

_DELIMITERS = "\t;|,"  # The comma is last, because it loses a tie: it may be the decimal mark.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CHARACTERS = 200, 20, 100_000
_FEW_ROWS = 100_000
# How a number or a date begins, and a column's name hardly ever does.
_DATUM = re.compile(
    r"(?i)\W*(\d|(q[1-4]|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\W+\d"
    r"|(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? [\w ]*\d)"
)
_OTHER_FORMATS = {b"PK\x03\x04": "a workbook or a zip archive", b"\xd0\xcf\x11": "a workbook"}
_OTHER_FORMATS |= {b"\x1f\x8b": "compressed"}
_USUAL_NAMES = {"ds", "date", "time", "timestamp", "unique_id", "item_id", "y", "target", "value"}


@dataclass(frozen=True)
class Table:
    path: Path
    names: list[str]
    columns: list[pa.ChunkedArray]
    """Text is trimmed, and an empty cell is null."""
    rows: np.ndarray
    """Each row's number in the file, from 1, as a spreadsheet shows it."""
    delimiter: str | None = None

    def error(self, row: int | np.integer, problem: str) -> MixpickError:
        return MixpickError(f"{self.path}, row {self.rows[row]}: {problem}")

    def joined(self, places: Sequence[int], glue: str) -> pa.ChunkedArray:
        """The columns as one of text, which is null where any of them is."""
        texts = (self.columns[place].cast(pa.string()) for place in places)
        return pc.binary_join_element_wise(*texts, glue)

    def find(self, *names: str) -> int | None:
        """The column with the first of `names` that any has, whatever its case and spacing."""
        keys = [_key(name) for name in self.names]
        for name in names:
            if self.names.count(name) == 1:
                return self.names.index(name)
            if keys.count(_key(name)) > 1:
                raise MixpickError(f"{self.path} has the column {name!r} twice")
            if _key(name) in keys:
                return keys.index(_key(name))
        return None


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def as_mask(flags: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Arrow's booleans in NumPy, with null as false."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def read_table(path: Path) -> Table:
    """Read a file by its content, whatever its suffix. Empty rows are left out."""
    require_file(path)
    try:
        with path.open("rb") as file:
            magic = file.read(6)
        for start, kind in _OTHER_FORMATS.items():
            if magic.startswith(start):
                raise ValueError(f"it is {kind}; save it as plain CSV or as Parquet")
        if magic.startswith(b"PAR1"):
            return _tidied(path, _read_parquet(path))
        if magic.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
            reader = pa.ipc.open_file if magic == b"ARROW1" else pa.ipc.open_stream
            return _tidied(path, reader(pa.memory_map(str(path))).read_all())
        return _read_csv(path)
    except MixpickError:
        raise
    except (OSError, ValueError, csv.Error, pa.ArrowException) as error:
        raise MixpickError(f"cannot read {path}: {error}") from error


def _read_parquet(path: Path) -> pa.Table:
    file = pq.ParquetFile(path)
    if file.metadata.num_rows > MOST_POINTS:
        raise ValueError(f"it has more rows than the limit of {MOST_POINTS:,}")
    if b'"period[' not in (file.schema_arrow.metadata or {}).get(b"pandas", b""):
        return file.read()
    frame = pd.read_parquet(path)  # Periods are stored as counts that only pandas can date.
    frame = frame.reset_index(drop=isinstance(frame.index, pd.RangeIndex))
    for name in frame.columns:
        if isinstance(frame[name].dtype, pd.PeriodDtype):
            frame[name] = pd.PeriodIndex(frame[name]).start_time
    return pa.Table.from_pandas(frame)


def _encoding(path: Path) -> str:
    # The library's own ranking is for prose: it takes a table with one minus sign for cp1252.
    fitting = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=np.inf)
    if not fitting:
        raise ValueError("it is neither Parquet, Arrow nor text that can be read: save it as UTF-8")
    return min((match.encoding for match in fitting), key=_ENCODINGS.index)


def _read_csv(path: Path) -> Table:
    encoding = _encoding(path)
    with path.open(encoding=encoding, newline="") as file:
        lines = [line.lstrip("\ufeff") for line in file.readlines(_HEAD_CHARACTERS)[:_HEAD_ROWS]]
        lines += islice(file, max(0, _FEWEST_HEAD_ROWS - len(lines)))
    splits = {each: list(csv.reader(lines, delimiter=each)) for each in _DELIMITERS}
    delimiter = max(splits, key=lambda each: _usual_width(splits[each]))
    head = splits[delimiter]
    header, first = _find_header(head)
    width = _usual_width(head[first:])[1]
    skipped = []

    def on_ragged_row(row: pa.csv.InvalidRow) -> str:
        if row.text.strip(f"{delimiter} \t\x1a") and not row.text.startswith("#"):
            return "error"
        skipped.append(row.number)
        return "skip"

    reader = csv.reader(lines, delimiter=delimiter)
    list(islice(reader, first))  # A title may run over several lines, in quotes.
    places = [str(place) for place in range(width)]
    try:
        cells = pa.csv.read_csv(
            pa.input_stream(path, compression=None),
            # Only without threads does Arrow number the rows.
            pa.csv.ReadOptions(
                use_threads=False,
                block_size=2**24,
                skip_rows=reader.line_num,
                column_names=places,
                encoding=encoding.replace("_", "-"),
            ),
            pa.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged_row,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
    except pa.ArrowInvalid as error:
        problem = str(error).replace("CSV parse error: Row #", "row ")
        raise MixpickError(f"{path}, {problem}") from error
    if any(name.strip() for name in head[header][width:]):
        raise MixpickError(f"{path}, row {first + 1}: it has fewer cells than the header")
    rows = np.arange(len(cells) + len(skipped), dtype=np.int32) + first + 1
    rows = np.delete(rows, np.array(skipped, int) - reader.line_num - 1)
    names = (head[header] + [""] * width)[:width]
    return _tidied(path, cells.rename_columns(names), rows, delimiter)


def _usual_width(rows: Sequence[list[str]]) -> tuple[int, int]:
    """How many rows have the commonest number of cells above one, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _find_header(head: Sequence[list[str]]) -> tuple[int, int]:
    """The places of the header, below any title, and of the first row of data."""
    width = _usual_width(head)[1]
    if not width:
        raise ValueError("expected a column of times and one of values, split by , ; | or tabs")
    data = [{place for place, cell in enumerate(row) if _DATUM.match(cell)} for row in head]
    body = [found for row, found in zip(head, data, strict=True) if found and len(row) == width]
    if not body:
        raise ValueError("it holds no rows of data")
    counts = Counter(place for found in body[len(body) // 2 :] for place in found)
    # The times are among the columns with data in the most rows.
    usual = {place for place, count in counts.items() if count >= 0.9 * max(counts.values())}
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    start = next((row for row, found in enumerate(data) if filled[row] > 1 and usual <= found), 0)

    def likeness(place: int) -> tuple[int, int]:
        words = [_key(cell) for cell in head[place] if re.match(r"\W*[^\W\d]", cell)]
        return len(words) + len(_USUAL_NAMES.intersection(words)), place

    above = [place for place in range(start) if len(head[place]) > 1 and filled[place]]
    if not above:
        raise ValueError(
            "expected a header row that names the columns, and below it a row for each time"
        )
    header = max(above, key=likeness)
    return header, next(place for place in range(header + 1, start + 1) if data[place])


def _tidied(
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
    if not filled.all():
        rows, columns = rows[filled], [column.filter(filled) for column in columns]
    return Table(path, [name.strip(' \t"') for name in names], columns, rows, delimiter)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return column
    if len(column) < _FEW_ROWS:  # A wide table's many small chunks each cost a call.
        column = pa.chunked_array([column.combine_chunks()])
    # Quotes are left over where a space follows the delimiter.
    texts = (pc.utf8_trim(chunk.cast(pa.string()), ' \t\xa0"') for chunk in column.chunks)
    return pa.chunked_array([pc.if_else(pc.equal(t, ""), None, t) for t in texts], pa.string())
