"""Data sets as the `datasets` library saves them: `state.json` and the Arrow streams it lists."""

import mmap
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from mixpick.errors import MixpickError
from mixpick.files import atomic_path, read_json, write_json
from mixpick.series.frequency import parse_frequency

STATE = "state.json"
# A stream that was cut between two batches reads without an error, but lacks these bytes.
_END_OF_STREAM = b"\xff\xff\xff\xff\x00\x00\x00\x00"


def data_files(folder: Path) -> list[Path]:
    """The Arrow files of a data set, in order."""
    if not (folder / STATE).is_file():
        raise MixpickError(f"the data set {folder} is missing: there is no {STATE} in it")
    try:
        files = [folder / entry["filename"] for entry in read_json(folder / STATE)["_data_files"]]
    except (KeyError, TypeError):
        files = []
    if not files:
        raise MixpickError(f"{folder / STATE} lists no data file")
    if absent := [file.name for file in files if not file.is_file()]:
        raise MixpickError(f"the data set {folder} is incomplete: it lacks {', '.join(absent)}")
    return files


class SavedFile:
    """One memory-mapped Arrow stream. Each row has one or more variates of float32 values.

    With `keep_float64`, `variates` gives values that were saved as float64 unrounded.
    """

    def __init__(self, path: Path, keep_float64: bool = False) -> None:
        self.path = path
        self.ids: list[str] = []
        self._rows: list[tuple[_Targets, int]] = []
        lengths = [np.zeros(0, int)]
        try:
            for batch in self._batches():
                targets = _Targets(batch["target"], keep_float64)
                if not self._rows:
                    self.frequency = parse_frequency(str(batch["freq"][0].as_py()))
                self.ids += map(str, batch["item_id"].to_pylist())
                self._rows += [(targets, place) for place in range(batch.num_rows)]
                lengths.append(targets.lengths())
        except (OSError, ValueError, pa.ArrowException) as error:
            raise MixpickError(f"cannot read {path}: {error}") from error
        self.lengths = np.concatenate(lengths)
        """The length of each row's first variate."""

    def _batches(self) -> Iterator[pa.RecordBatch]:
        with self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if mapped[-len(_END_OF_STREAM) :] != _END_OF_STREAM:
            raise ValueError("it is truncated, or not an Arrow stream")
        self._bytes = pa.py_buffer(mapped)
        reader = pa.ipc.open_stream(self._bytes)
        for column in ("item_id", "freq", "target"):
            if column not in reader.schema.names:
                raise ValueError(f"it has no column {column!r}")
        for batch in reader:
            if batch.num_rows:
                yield batch
            mapped.madvise(mmap.MADV_DONTNEED)  # Reading a header maps its neighbours too.

    def __len__(self) -> int:
        return len(self._rows)

    def variates(self, row: int) -> list[np.ndarray]:
        """Read-only views. No value is read from disk until it is used."""
        targets, place = self._rows[row]
        return [targets.series(index) for index in range(*targets.variates[place : place + 2])]

    def read_windows(self, rows: np.ndarray, offsets: np.ndarray, length: int) -> np.ndarray:
        """Stretches of the rows' first variates, of shape (len(rows), length).

        They are read from the file and not through the map, which would pull in far more.
        """
        windows = np.empty((len(rows), length), np.float32)
        with self.path.open("rb", buffering=0) as file:
            for window, row, offset in zip(windows, rows.tolist(), offsets.tolist(), strict=True):
                targets, place = self._rows[row]
                start = targets.edges[targets.variates[place]] + offset
                in_file = targets.address - self._bytes.address
                if 0 <= in_file < self._bytes.size and targets.values.dtype == window.dtype:
                    os.preadv(file.fileno(), [window.data], in_file + window.itemsize * start)
                else:  # The values had to be converted or decompressed.
                    window[:] = targets.values[start : start + length]
        return windows


def open_dataset(folder: Path, keep_float64: bool = False) -> Iterator[SavedFile]:
    """The files of a data set that hold any row, opened one by one."""
    rows = 0
    for file in (SavedFile(path, keep_float64) for path in data_files(folder)):
        rows += len(file)
        if len(file):
            yield file
    if not rows:
        raise MixpickError(f"the data set {folder} holds no series")


class _Targets:
    """A batch's `target` column: flat values, and the edges of rows and of variates in them."""

    def __init__(self, column: pa.Array, keep_float64: bool) -> None:
        levels = []
        while isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
            if column.null_count:
                raise ValueError("a row has no 'target'")
            levels.append(_edges(column))
            column = column.values
        numeric = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
        if len(levels) not in (1, 2) or not numeric:
            raise ValueError("'target' must hold a list of numbers for each variate")
        self.edges = levels[-1]
        self.variates = levels[0] if len(levels) == 2 else np.arange(len(self.edges))
        if not np.diff(self.variates).all():
            raise ValueError("a row's 'target' has no variate")
        kept = column.type == pa.float32() or (keep_float64 and column.type == pa.float64())
        if kept and not column.null_count:
            self.values = np.from_dlpack(column)  # `to_numpy` would import pandas.
        else:
            self.values = column.to_numpy(zero_copy_only=False).astype(np.float32)
        self.address = self.values.ctypes.data

    def lengths(self) -> np.ndarray:
        return np.diff(self.edges)[self.variates[:-1]]

    def series(self, index: int) -> np.ndarray:
        return self.values[self.edges[index] : self.edges[index + 1]]


def _edges(lists: pa.Array) -> np.ndarray:
    if isinstance(lists, pa.FixedSizeListArray):
        return (lists.offset + np.arange(len(lists) + 1)) * lists.type.list_size
    return np.from_dlpack(lists.offsets).astype(int)


def write_dataset(
    folder: Path, freq: str, series: Mapping[str, np.ndarray], dtype: type = np.float32
) -> None:
    """Save univariate series, keyed by their id, so that `open_dataset` reads them."""
    targets = [np.asarray(values, dtype) for values in series.values()]
    table = pa.table(
        {
            "item_id": list(series),
            "freq": [freq] * len(series),
            "target": pa.array(targets, pa.list_(pa.from_numpy_dtype(dtype))),
        }
    )
    name = "data-00000-of-00001.arrow"
    with atomic_path(folder / name) as scratch, pa.ipc.new_stream(scratch, table.schema) as writer:
        writer.write_table(table)
    write_json(folder / STATE, {"_data_files": [{"filename": name}]})
