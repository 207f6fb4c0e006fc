"""A CSV file as people save it: with any delimiter, a title above the header, and units below."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from mixpick.errors import MixpickError
from mixpick.series.tables import Table, column_key, tidied

_DELIMITERS = "\t;|,"  # The comma is last, because it loses a tie: it may be the decimal mark.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CHARACTERS = 200, 20, 100_000
# How a number or a date begins, and a column's name hardly ever does.
_DATUM = re.compile(
    r"(?i)\W*(\d|(q[1-4]|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\W+\d"
    r"|(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? [\w ]*\d)"
)
_USUAL_NAMES = {"ds", "date", "time", "timestamp", "unique_id", "item_id", "y", "target", "value"}


def _encoding(path: Path) -> str:
    # The library's own ranking is for prose: it takes a table with one minus sign for cp1252.
    fitting = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=np.inf)
    if not fitting:
        raise ValueError("it is neither Parquet, Arrow nor text that can be read: save it as UTF-8")
    return min((match.encoding for match in fitting), key=_ENCODINGS.index)


def read_csv(path: Path) -> Table:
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
    return tidied(path, cells.rename_columns(names), rows, delimiter)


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
        words = [column_key(cell) for cell in head[place] if re.match(r"\W*[^\W\d]", cell)]
        return len(words) + len(_USUAL_NAMES.intersection(words)), place

    above = [place for place in range(start) if len(head[place]) > 1 and filled[place]]
    if not above:
        raise ValueError(
            "expected a header row that names the columns, and below it a row for each time"
        )
    header = max(above, key=likeness)
    return header, next(place for place in range(header + 1, start + 1) if data[place])
