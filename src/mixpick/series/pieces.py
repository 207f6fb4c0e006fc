"""A very long Parquet table as several tables of whole series, which take less memory to read."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixpick.series.layout import find_layout
from mixpick.series.settings import MOST_BYTES, MOST_POINTS, ReadingOptions
from mixpick.series.tables import Table, tidied

ROWS_IN_A_PIECE = 4_000_000
_MOST_COLUMNS = 5


def split_by_series(path: Path, options: ReadingOptions) -> Iterator[Table]:
    """Nothing if the file is small, or is not a long table that stores its times as times.

    Dates in text could be understood differently in each piece.
    """
    if path.suffix.lower() != ".parquet" or path.stat().st_size > MOST_BYTES:
        return
    stored = pq.ParquetFile(path)
    rows, types = stored.metadata.num_rows, stored.schema_arrow.types
    is_plain = len(types) <= _MOST_COLUMNS and not any(map(pa.types.is_nested, types))
    if not is_plain or not 2 * ROWS_IN_A_PIECE < rows <= MOST_POINTS:
        return
    texts = [x.name for x in stored.schema_arrow if x.type in (pa.string(), pa.large_string())]
    batches = pq.ParquetFile(path, read_dictionary=texts).iter_batches(ROWS_IN_A_PIECE // 4)
    first = next(batches)
    head = tidied(path, pa.Table.from_batches([first]))
    layout = find_layout(head, options)
    is_dated = pa.types.is_timestamp(layout.times.type) or pa.types.is_date(layout.times.type)
    if not layout.ids or not is_dated or {head.names[x] for x in layout.values} & set(texts):
        return
    splitter = max(layout.ids, key=lambda place: len(head.columns[place].unique()))
    pieces: list[list[pa.RecordBatch]] = [[] for _ in range(-(-rows // ROWS_IN_A_PIECE))]
    for batch in chain([first], batches):
        names = batch.column(splitter).dictionary_encode()
        piece_of_name = pd.util.hash_array(names.dictionary.to_numpy(False)) % len(pieces)
        piece_of_row = piece_of_name.astype(np.uint8)[names.indices.fill_null(0).to_numpy()]
        ordered, counts = batch.take(piece_of_row.argsort(kind="stable")), np.bincount(piece_of_row)
        for piece, end, count in zip(pieces, counts.cumsum(), counts, strict=False):
            # A copy, so that each piece's memory is freed once it is read.
            piece.append(ordered.take(np.arange(end - count, end)))
    while pieces:
        if any(map(len, piece := pieces.pop())):
            yield tidied(path, pa.Table.from_batches(piece))
            piece.clear()
            pa.default_memory_pool().release_unused()
