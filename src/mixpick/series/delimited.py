"""CSV text as a table. Arrow parses it, and is told the delimiter and where the data begin.

Sniffers are no help with that: DuckDB's skips ragged rows as if they were a title.
"""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mixpick.errors import MixpickError
from mixpick.formatting import plural
from mixpick.series.headers import find_header, time_labels
from mixpick.series.numbers import is_number
from mixpick.series.tables import Table, as_mask, tidied
from mixpick.series.times import is_date

_DELIMITERS = "\t;|,"  # The comma is last, because it loses a tie: it may be the decimal mark.
_FEWEST_HEAD_ROWS, _HEAD_CHARACTERS = 20, 100_000
_CREDIT = r"(?i)©|\W*(sources?|notes?|quelle|fuente|fonte|generated|exported)( ?:| (on|at) )"
_UNCLOSED = "a quote opens here and is not closed, so that it swallows the next rows: remove it"


def read_csv(path: Path, text: bytes, delimiter: str | None = None) -> Table:
    """`text` is UTF-8."""
    file = io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", newline="")
    lines = file.readlines(_HEAD_CHARACTERS)
    lines += islice(file, max(0, _FEWEST_HEAD_ROWS - len(lines)))
    delimiter = delimiter or max(_DELIMITERS, key=lambda each: _usual_count(lines, each))
    reader = csv.reader(lines, delimiter=delimiter)
    head, ends = list[list[str]](), [0]  # A title may run over several lines, in quotes.
    try:
        for row in reader:
            head.append([cell.strip(' \t\xa0"') for cell in row])
            ends.append(reader.line_num)
    except csv.Error:
        raise MixpickError(f"{path}, row {len(head) + 1}: {_UNCLOSED}") from None
    count = _usual_count(lines, delimiter)[1]
    for number, row in enumerate(head):
        if any(_holds_rows(cell, delimiter, count) for cell in row):
            raise MixpickError(f"{path}, row {number + 1}: {_UNCLOSED}")
    names, first, titles = find_header(head, [lines[end].startswith('"') for end in ends[:-1]])
    cells, rows, notes = _parse(path, text, delimiter, names, first, ends[first])
    quoted = text.find(b'"', sum(map(len, lines[: ends[first]]))) >= 0
    for column in cells.columns if quoted else ():
        for place in np.flatnonzero(as_mask(pc.match_substring_regex(column, r"[\r\n]"))):
            if _holds_rows(column[int(place)].as_py(), delimiter, count):
                raise MixpickError(f"{path}, row {rows[place]}: {_UNCLOSED}")
    table, footnotes = _without_footnotes(tidied(path, cells, rows, delimiter))
    if remarks := titles + notes + footnotes:
        table.left_out.append(f"{plural(remarks, 'row')} of titles, units or notes")
    return table


def _usual_count(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines have the commonest number of delimiters above none, and that number."""
    counts = Counter(re.sub('"[^"]*"', "", line).count(delimiter) for line in lines)
    return max(((lines, count) for count, lines in counts.items() if count), default=(0, 0))


def _holds_rows(cell: str, delimiter: str, count: int) -> bool:
    """Whether a cell runs over lines that look like rows, which have `count` delimiters."""
    lines = cell.splitlines()[1:20] if cell.count(delimiter) >= count else []
    rows = (line.split(delimiter) for line in lines if delimiter in line)
    return any(
        any(map(is_date, row)) or (len(row) > count and any(map(is_number, row))) for row in rows
    )


def _parse(
    path: Path, text: bytes, delimiter: str, names: list[str], first: int, skipped_lines: int
) -> tuple[pa.Table, np.ndarray, int]:
    """The cells as text, each row's number, and how many comments there were."""
    width, places = len(names), [str(place) for place in range(len(names))]
    may_end_early = time_labels(names) is not None
    ragged: dict[int, list[str] | None] = {}
    comments, problems = [], []

    def on_ragged_row(row: pa.csv.InvalidRow) -> str:
        number, line = row.number - skipped_lines + first, row.text.strip(" \x1a")
        if line.count('"') % 2 and line.count("\n") + line.count("\r"):
            problems.append(f"row {number}: {_UNCLOSED}")
            return "error"
        cells = next(csv.reader([line], delimiter=delimiter), [])
        is_comment = line.startswith("#") and not any(map(is_number, cells[1:]))
        if is_comment or not "".join(cells).strip():
            ragged[number] = None
            comments.extend([number] * is_comment)
        elif _is_note([cell for cell in cells if cell]):
            ragged[number] = [" ".join(cells), *[""] * (width - 1)]
        elif not any(cells[width:]) and (may_end_early or not any(names[len(cells) :])):
            ragged[number] = (cells + [""] * width)[:width]
        else:
            problems.append(
                f"row {number}: Expected {width} columns, got {len(cells)}: {line[:80]!r}. Put "
                f"quotes around each cell that holds a {delimiter!r}, and complete short rows"
            )
        return "error" if problems else "skip"

    try:
        cells = pa.csv.read_csv(
            pa.BufferReader(text),
            # Only without threads does Arrow number the rows.
            pa.csv.ReadOptions(
                use_threads=False, block_size=2**24, skip_rows=skipped_lines, column_names=places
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
        endless = "a row is over 16 MB long, as when a quote is not closed"
        problems.append(endless if "straddl" in str(error) else str(error))
        raise MixpickError(f"{path}, {problems[0]}") from error
    rows = np.arange(len(cells) + len(ragged), dtype=np.int32) + first + 1
    rows = np.delete(rows, np.array(list(ragged), int) - first - 1)
    if mended := {number: row for number, row in ragged.items() if row}:
        added = pa.table(list(zip(*mended.values(), strict=True)), places)
        order = np.argsort(rows := np.append(rows, list(mended)))
        cells, rows = pa.concat_tables([cells, added]).take(order), rows[order]
    return cells.rename_columns(names), rows, len(comments)


def _is_note(cells: list[str]) -> bool:
    """Whether the filled cells of a row credit a source, or are one of words or of ornament."""
    if re.match(_CREDIT, cells[0]):
        return sum(is_number(cell) or is_date(cell) for cell in cells[1:3]) < 2
    is_text = re.search(r"[^\W\d]{2}|^\D*$", cells[0]) and not is_date(cells[0])
    return len(cells) == 1 and bool(is_text)


def _without_footnotes(table: Table) -> tuple[Table, int]:
    def is_note(row: int) -> bool:
        return _is_note([cell for column in table.columns if (cell := column[row].as_py())])

    rows = range(len(table.rows))
    notes = next((count for count, row in enumerate(rows[::-1]) if not is_note(row)), 0)
    return table.take(np.arange(len(rows) - notes)) if notes else table, notes
