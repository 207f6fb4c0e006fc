"""Opening a user's file as CSV, Parquet or Arrow, unless it unpacks to too much."""

import csv
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixpick.errors import MixpickError
from mixpick.series.delimited import read_csv
from mixpick.series.settings import MOST_CELLS, MOST_POINTS, require_file
from mixpick.series.tables import Table, count_cells, tidied

_OTHER_FORMATS = {
    "a workbook or a zip archive": (b"PK\x03\x04",),
    "a workbook": (b"\xd0\xcf\x11",),
    "compressed": (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"),
}


def read_table(path: Path) -> Table:
    """Read a file by its content, whatever its suffix. Empty rows are left out."""
    require_file(path)
    try:
        with path.open("rb") as file:
            magic = file.read(6)
        for kind, starts in _OTHER_FORMATS.items():
            if magic.startswith(starts):
                raise ValueError(f"it is {kind}; save it as plain CSV or as Parquet")
        if magic.startswith(b"PAR1"):
            return tidied(path, _read_parquet(path))
        if magic.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
            return tidied(path, _read_arrow(path, is_stream=magic != b"ARROW1"))
        return read_csv(path)
    except MixpickError:
        raise
    except (OSError, ValueError, csv.Error, pa.ArrowException) as error:
        raise MixpickError(f"cannot read {path}: {error}") from error


def _require_size(rows: int, cells: int) -> None:
    for count, limit, noun in ((rows, MOST_POINTS, "rows"), (cells, MOST_CELLS, "cells")):
        if count > limit:
            raise ValueError(
                f"it has more than the limit of {limit:,} {noun}: keep fewer series or columns"
            )


def _read_arrow(path: Path, is_stream: bool) -> pa.Table:
    """Arrow does not tell what a batch holds before it is unpacked, so they are counted as read."""
    source = pa.memory_map(str(path))
    reader = pa.ipc.open_stream(source) if is_stream else pa.ipc.open_file(source)
    batches, rows, cells = [], 0, 0
    for batch in reader if is_stream else map(reader.get_batch, range(reader.num_record_batches)):
        rows += batch.num_rows
        cells += sum(map(count_cells, batch.columns))
        _require_size(rows, cells)
        batches.append(batch)
    return pa.Table.from_batches(batches, reader.schema)


def _read_parquet(path: Path) -> pa.Table:
    file = pq.ParquetFile(path)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = (group.column(place) for group in groups for place in range(group.num_columns))
    _require_size(file.metadata.num_rows, sum(chunk.num_values for chunk in chunks))
    if b'"period[' not in (file.schema_arrow.metadata or {}).get(b"pandas", b""):
        return file.read()
    return _from_pandas(pd.read_parquet(path))  # Only pandas can date the counts it stores.


def read_frame(frame: pd.DataFrame) -> Table:
    try:
        return tidied(Path("the DataFrame"), _from_pandas(frame))
    except (ValueError, pa.ArrowException) as error:
        raise MixpickError(f"cannot read the DataFrame: {error}") from error


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    kept = [
        (level.name or "", level)
        for level in levels
        if level.name not in frame.columns and (level.name or level.dtype.kind != "i")
    ]
    names, columns = [], []
    for name, cells in [*kept, *frame.items()]:
        names.append("/".join(map(str, name)) if isinstance(name, tuple) else str(name))
        periods = isinstance(cells.dtype, pd.PeriodDtype)
        columns.append(pa.array(pd.PeriodIndex(cells).start_time if periods else cells))
    return pa.table(columns, names)
