"""Data sets as the `datasets` library saves them: `state.json` and the Arrow streams it lists."""

import mmap
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from mixpick.corpus.frequency import Frequency, parse_frequency
from mixpick.errors import MixpickError
from mixpick.files import atomic_path, read_json, write_json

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
    """One memory-mapped Arrow stream. Each row has one or more variates of float32 values."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._batches = self._map_batches()
        targets = [_Targets(batch["target"], path) for batch in self._batches]
        self._rows = [(each, row) for each in targets for row in range(len(each))]
        self.lengths = np.concatenate([np.zeros(0, int), *(each.lengths() for each in targets)])
        """The length of each row's first variate."""
        self.release()

    def _map_batches(self) -> list[pa.RecordBatch]:
        try:
            with self.path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            if self._map[-len(_END_OF_STREAM) :] != _END_OF_STREAM:
                raise ValueError("it is truncated, or not an Arrow stream")
            reader = pa.ipc.open_stream(pa.py_buffer(self._map))
            for column in ("item_id", "freq", "target"):
                if column not in reader.schema.names:
                    raise ValueError(f"it has no column {column!r}")
            return [batch for batch in reader if batch.num_rows]
        except (OSError, ValueError, pa.ArrowException) as error:
            raise MixpickError(f"cannot read {self.path}: {error}") from error

    def __len__(self) -> int:
        return len(self._rows)

    def frequency(self) -> Frequency:
        """The frequency of the first row."""
        try:
            return parse_frequency(str(self._batches[0]["freq"][0].as_py()))
        except MixpickError as error:
            raise MixpickError(f"{self.path}: {error}") from None

    def ids(self) -> list[str]:
        return [str(name) for batch in self._batches for name in batch["item_id"].to_pylist()]

    def variates(self, row: int) -> list[np.ndarray]:
        """Read-only views. No value is read from disk until it is used."""
        targets, place = self._rows[row]
        return [targets.series(index) for index in range(*targets.variates[place : place + 2])]

    def first_variate(self, row: int) -> np.ndarray:
        targets, place = self._rows[row]
        return targets.series(targets.variates[place])

    def release(self) -> None:
        """Give back the pages that were read. Views stay valid, and read them again if used."""
        self._map.madvise(mmap.MADV_DONTNEED)


def open_dataset(folder: Path) -> Iterable[SavedFile]:
    """The files of a data set that hold any row, opened one by one."""
    rows = 0
    for file in map(SavedFile, data_files(folder)):
        rows += len(file)
        if len(file):
            yield file
    if not rows:
        raise MixpickError(f"the data set {folder} holds no series")


class _Targets:
    """A batch's `target` column: flat values, and the edges of rows and of variates in them."""

    def __init__(self, column: pa.Array, path: Path) -> None:
        levels = []
        while isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
            if column.null_count:
                raise MixpickError(f"{path}: a row has no 'target'")
            levels.append(_edges(column))
            column = column.values
        numeric = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
        if len(levels) not in (1, 2) or not numeric:
            raise MixpickError(f"{path}: 'target' must hold a list of numbers for each variate")
        self.edges = levels[-1]
        self.variates = levels[0] if len(levels) == 2 else np.arange(len(self.edges))
        if not np.diff(self.variates).all():
            raise MixpickError(f"{path}: a row's 'target' has no variate")
        if column.type == pa.float32() and not column.null_count:
            self.values = np.from_dlpack(column)  # `to_numpy` would import pandas.
        else:
            self.values = column.to_numpy(zero_copy_only=False).astype(np.float32)

    def __len__(self) -> int:
        return len(self.variates) - 1

    def lengths(self) -> np.ndarray:
        return np.diff(self.edges)[self.variates[:-1]]

    def series(self, index: int) -> np.ndarray:
        return self.values[self.edges[index] : self.edges[index + 1]]


def _edges(lists: pa.Array) -> np.ndarray:
    if isinstance(lists, pa.FixedSizeListArray):
        return (lists.offset + np.arange(len(lists) + 1)) * lists.type.list_size
    return np.from_dlpack(lists.offsets).astype(int)


def write_dataset(folder: Path, freq: str, series: Mapping[str, np.ndarray]) -> None:
    """Save univariate series, keyed by their id, so that `open_dataset` reads them."""
    targets = [np.asarray(values, np.float32) for values in series.values()]
    table = pa.table(
        {
            "item_id": list(series),
            "freq": [freq] * len(series),
            "target": pa.array(targets, pa.list_(pa.float32())),
        }
    )
    name = "data-00000-of-00001.arrow"
    with atomic_path(folder / name) as scratch, pa.ipc.new_stream(scratch, table.schema) as writer:
        writer.write_table(table)
    write_json(folder / STATE, {"_data_files": [{"filename": name}]})
