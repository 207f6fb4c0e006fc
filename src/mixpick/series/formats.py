"""Opening a user's file by its content, unless it unpacks to too much."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook, CellError

from mixpick.errors import MixpickError, unknown
from mixpick.series.delimited import read_csv
from mixpick.series.lists import read_tsf
from mixpick.series.settings import MOST_BYTES, MOST_CELLS, MOST_POINTS, require_file
from mixpick.series.tables import Table, count_cells, listed, tidied

_COMPRESSED: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(pa.CompressedInputStream, compression="zstd"),
}
_DAMAGED = (OSError, ValueError, EOFError, RuntimeError, csv.Error, pa.ArrowException)
_DAMAGED_PACKING = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, CalamineError)
_ABOUT = re.compile(r"(?i)(.*/)?(meta|read.?me|licen[cs]e|notes)")


def read_table(data: Path | pd.DataFrame, sheet: str | None) -> Table:
    """Empty rows are left out."""
    path = data if isinstance(data, Path) else Path("the DataFrame")
    try:
        if isinstance(data, pd.DataFrame):
            return tidied(path, _from_pandas(data))
        require_file(path)
        content, others = path.read_bytes(), list[str]()
        for magic, opener in _COMPRESSED.items():
            if content.startswith(magic):
                content = _unpack(opener, partial(io.BytesIO, content))
        if content.startswith(b"PK\x03\x04"):
            content = _from_zip(content, sheet, others)
        table = _parse(path, content, sheet, others)
    except MixpickError:
        raise
    except (*_DAMAGED, *_DAMAGED_PACKING) as error:
        raise MixpickError(f"cannot read {path}: {error}") from error
    table.left_out.extend([listed("part", others)] if others else [])
    return table


def _parse(path: Path, content: bytes, sheet: str | None, others: list[str]) -> Table:
    if content.startswith(b"PAR1"):
        return tidied(path, _read_parquet(pa.BufferReader(content)))
    if content.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return tidied(path, _read_arrow(content))
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11")):
        return read_csv(path, _sheet_as_csv(content, sheet, others), "\t")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if text.count("\0", 0, 1000) > 20 or re.match(r'(?i)[\[\s]*\{\s*"|<[?!h]', text[:100]):
        raise ValueError("it is in no format that can be read: save it as CSV in UTF-8")
    if re.search(r"(?m)^@data\s*$", text[:100_000]):
        return read_tsf(path, text)
    content = text.encode()
    del text
    return read_csv(path, content)


def _require_size(count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise ValueError(
            f"it has more than the limit of {limit:,} {noun}: keep fewer series or columns"
        )


def _unpack(opener: Callable[[Any], Any], source: Callable[[], io.BytesIO]) -> bytes:
    """A first pass only counts, so that too large a content never takes up memory."""
    size = 0
    for block in iter(partial(opener(source()).read, 2**22), b""):
        _require_size(size := size + len(block), MOST_BYTES, "bytes once unpacked")
    return opener(source()).read()


def _choose(names: Sequence[str], given: str | None, others: list[str]) -> str:
    """The sheet or the packed file that holds the series. The rest are added to `others`."""
    data = [name for name in names if not _ABOUT.match(name)] or names
    if not names:
        raise ValueError("it holds no rows of data")
    if given and given not in names:
        raise ValueError(str(unknown("sheet or packed file", given, names)))
    if not given and len(data) > 1:
        raise ValueError(f"it has {listed('part', data)}: name one in the reading option `sheet`")
    chosen = given or data[0]
    others.extend(name for name in names if name != chosen)
    return chosen


def _from_zip(content: bytes, sheet: str | None, others: list[str]) -> bytes:
    """The one file that matters, or the whole if it is a workbook."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    _require_size(sum(sizes.values()), MOST_BYTES, "bytes once unpacked")
    if {"[Content_Types].xml", "content.xml"} & sizes.keys():
        return content
    names = [name for name in sizes if sizes[name] and not re.search(r"(^|/)(\.|__MACOSX)", name)]
    content = archive.read(_choose(names, sheet, others))
    if content.startswith(b"PK\x03\x04"):
        raise ValueError("it holds a workbook or another archive: unpack it")
    return content


def _sheet_as_csv(content: bytes, given: str | None, others: list[str]) -> bytes:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    load = lru_cache(1)(partial(book.get_sheet_by_name, load_merged_cells=False))
    names = [name for name in book.sheet_names if given or load(name).height]
    sheet = load(_choose(names, given, others))
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_spelled, row) for row in rows)
    return text.getvalue().encode()


def _spelled(cell: Any) -> str:
    if isinstance(cell, float):
        # A fourth decimal shows that the point of 1.234 separates no thousands.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell).removesuffix(".0"))
    if isinstance(cell, datetime) and cell.microsecond >= 990_000:
        cell += timedelta(microseconds=10**6 - cell.microsecond)  # Times that are added up drift.
    if isinstance(cell, timedelta):
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return cell.value if isinstance(cell, CellError) else str(cell)


def _read_arrow(content: bytes) -> pa.Table:
    """Arrow does not tell what a batch holds before it is unpacked, so they are counted as read."""
    is_stream = not content.startswith(b"ARROW1")
    reader = pa.ipc.open_stream(content) if is_stream else pa.ipc.open_file(content)
    batches, rows, cells = [], 0, 0
    for batch in reader if is_stream else map(reader.get_batch, range(reader.num_record_batches)):
        _require_size(rows := rows + batch.num_rows, MOST_POINTS, "rows")
        _require_size(cells := cells + sum(map(count_cells, batch.columns)), MOST_CELLS, "cells")
        batches.append(batch)
    return pa.Table.from_batches(batches, reader.schema)


def _read_parquet(source: pa.BufferReader) -> pa.Table:
    file = pq.ParquetFile(source)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = (group.column(place) for group in groups for place in range(group.num_columns))
    _require_size(file.metadata.num_rows, MOST_POINTS, "rows")
    _require_size(sum(chunk.num_values for chunk in chunks), MOST_CELLS, "cells")
    if b'"period[' not in (file.schema_arrow.metadata or {}).get(b"pandas", b""):
        return file.read()
    return _from_pandas(pd.read_parquet(source))  # Only pandas can date the counts it stores.


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    kept: list[tuple[Any, Any]] = [
        (level.name or "", level)
        for level in levels
        if level.name not in frame.columns and (level.name or level.dtype.kind != "i")
    ]
    names, columns = [], []
    for name, cells in [*kept, *frame.items()]:
        names.append("/".join(filter(None, map(str, name if isinstance(name, tuple) else [name]))))
        periods = isinstance(cells.dtype, pd.PeriodDtype)
        try:
            columns.append(pa.array(pd.PeriodIndex(cells).start_time if periods else cells))
        except pa.ArrowException:  # Cells of several types are read as a CSV file would have them.
            columns.append(pa.array(cells.astype("string")))
    return pa.table(columns, names)
