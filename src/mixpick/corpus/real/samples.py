"""Windows on their way to the shards: raw float32 rows, and beside them a record for each."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mixpick.errors import MixpickError
from mixpick.files import atomic_path, require_format

FORMAT_VERSION = 1
SUFFIXES = (".f32", ".npz")
BLOCK_ROWS = 1024

Records = np.ndarray
"""A structured array with the fields of `record_type`."""


def record_type(id_bytes: int) -> np.dtype:
    """`rank` orders a data set's windows: the lowest are used. From 1 up they may overlap."""
    return np.dtype(
        [("series", f"S{id_bytes}"), ("offset", "i8"), ("valid_length", "i4"), ("rank", "f8")]
    )


def write_sample(stem: Path, blocks: Iterable[tuple[np.ndarray, Records]]) -> "Sample":
    """Write pairs of windows and their records, holding only one block of windows in memory."""
    records = [np.zeros(0, record_type(1))]
    checksum = hashlib.sha256()
    with atomic_path(f"{stem}.f32") as scratch, scratch.open("wb") as file:
        for windows, described in blocks:
            file.write(windows.data)
            checksum.update(windows.data)
            records.append(described)
    # The records come last, so that they mark a sample as whole.
    with atomic_path(f"{stem}.npz") as scratch, scratch.open("wb") as file:
        joined = np.concatenate(records)
        np.savez(file, format=FORMAT_VERSION, records=joined, checksum=checksum.hexdigest())
    return Sample(stem)


class Sample:
    def __init__(self, stem: Path) -> None:
        self.path = Path(f"{stem}.f32")
        with np.load(f"{stem}.npz") as saved:
            require_format(f"{stem}.npz", {"format": int(saved["format"])}, FORMAT_VERSION)
            self.records: Records = saved["records"]
            self.checksum = str(saved["checksum"])

    @staticmethod
    def exists(stem: Path) -> bool:
        return all(Path(f"{stem}{suffix}").exists() for suffix in SUFFIXES)

    def __len__(self) -> int:
        return len(self.records)


class Joined:
    """Samples taken as one sequence of windows."""

    def __init__(self, parts: Sequence[Sample], length: int) -> None:
        self._paths, self._length = [sample.path for sample in parts], length
        self.starts = np.cumsum([0, *map(len, parts)])
        self.records = np.concatenate([sample.records for sample in parts])
        for sample in parts:
            if sample.path.stat().st_size != 4 * length * len(sample):
                raise MixpickError(f"{sample.path} is truncated: delete it, and it is made again")

    def sample_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def read(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, Records]]:
        """The windows at `rows` and their records, in that order, a block at a time."""
        size = 4 * self._length
        for start in range(0, len(rows), BLOCK_ROWS):
            block = rows[start : start + BLOCK_ROWS]
            windows = np.empty((len(block), self._length), np.float32)
            parts = self.sample_of(block)
            offsets = ((block - self.starts[parts]) * size).tolist()
            for sample in set(parts.tolist()):
                # Not memory-mapped: the pages of a map would count as this job's memory.
                with self._paths[sample].open("rb", buffering=0) as file:
                    for place in np.flatnonzero(parts == sample).tolist():
                        os.preadv(file.fileno(), [windows[place].data], offsets[place])
            yield windows, self.records[block]
