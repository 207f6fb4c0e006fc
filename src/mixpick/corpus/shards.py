"""Shards: Arrow IPC files of float32 windows, which GluonTS and Chronos read as they are."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mixpick.errors import MixpickError
from mixpick.files import PathLike, atomic_path, require_format

FORMAT_VERSION = 1
_METADATA_KEY = b"mixpick"
# GluonTS requires a start. Windows have no dates, so all get 2000-01-01.
_START_SECONDS = 946_684_800


def shard_schema(length: int, recipe: Mapping[str, Any]) -> pa.Schema:
    """The columns of a shard, with `recipe` (how its windows were made) as metadata."""
    columns = [("start", pa.timestamp("s")), ("target", pa.list_(pa.float32(), length))]
    metadata = json.dumps({"format": FORMAT_VERSION, "recipe": recipe}, sort_keys=True)
    return pa.schema(columns, metadata={_METADATA_KEY: metadata})


def record_batch(windows: np.ndarray, schema: pa.Schema) -> pa.RecordBatch:
    """Wrap an array of shape (count, length), without a copy."""
    count, length = windows.shape
    starts = _wrap(np.full(count, _START_SECONDS, np.int64), pa.timestamp("s"))
    values = _wrap(np.ascontiguousarray(windows, np.float32), pa.float32())
    targets = pa.FixedSizeListArray.from_arrays(values, length)
    return pa.RecordBatch.from_arrays([starts, targets], schema=schema)


def _wrap(values: np.ndarray, kind: pa.DataType) -> pa.Array:
    # `pa.array` would import pandas, which takes longer than most shards do.
    return pa.Array.from_buffers(kind, values.size, [None, pa.py_buffer(values)])


def write_shard(
    path: PathLike, blocks: Iterable[np.ndarray], length: int, recipe: Mapping[str, Any]
) -> None:
    """Write blocks of shape (any, length), holding only one of them in memory at a time."""
    schema = shard_schema(length, recipe)
    with atomic_path(path) as scratch, pa.ipc.new_file(str(scratch), schema) as writer:
        for block in blocks:
            writer.write_batch(record_batch(block, schema))


@dataclass(frozen=True)
class Shard:
    blocks: list[np.ndarray]
    """Read-only, memory-mapped arrays of shape (any, length), in order."""
    length: int
    recipe: dict[str, Any]

    def __len__(self) -> int:
        return sum(map(len, self.blocks))


def open_shard(path: PathLike) -> Shard:
    """Map a shard into memory. No window is read until it is used."""
    try:
        reader = pa.ipc.open_file(pa.memory_map(str(path)))
        batches = [reader.get_batch(index) for index in range(reader.num_record_batches)]
    except (OSError, pa.ArrowInvalid) as error:
        raise MixpickError(f"cannot read the shard {path}: {error}") from error
    if _METADATA_KEY not in (reader.schema.metadata or {}):
        raise MixpickError(f"{path} is an Arrow file, but not a shard written by mixpick")
    metadata = json.loads(reader.schema.metadata[_METADATA_KEY])
    require_format(path, metadata, FORMAT_VERSION)
    length = reader.schema.field("target").type.list_size
    blocks = [
        np.from_dlpack(batch["target"].values).reshape(-1, length)
        for batch in batches
        if batch.num_rows
    ]
    return Shard(blocks, length, metadata["recipe"])


class StoredWindows:
    """The windows of some shards as an endless sequence: after the last comes the first again."""

    def __init__(self, paths: Sequence[PathLike]) -> None:
        self._paths = [Path(path).absolute() for path in paths]  # A trainer may change folder.
        self._blocks = [block for path in paths for block in open_shard(path).blocks]
        self._starts = np.cumsum([0, *map(len, self._blocks)])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._paths,)  # Another process maps the files for itself.

    def __len__(self) -> int:
        return int(self._starts[-1])

    def fill(self, first: int, rows: np.ndarray, out: np.ndarray) -> None:
        """Each is cut to the length of `out`'s rows, or padded with NaN."""
        indices = (first % len(self) + np.arange(len(rows))) % len(self)
        owners = np.searchsorted(self._starts, indices, "right") - 1
        for owner in np.unique(owners):
            block, own = self._blocks[owner][:, : out.shape[1]], owners == owner
            out[rows[own], : block.shape[1]] = block[indices[own] - self._starts[owner]]
            out[rows[own], block.shape[1] :] = np.nan
