"""A corpus is a manifest that says which rows of which shards it holds. No window is copied."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mixpick.corpus.shards import open_shard
from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, require_format, write_json

FORMAT_VERSION = 1


def write_manifest(
    path: PathLike,
    counts: Mapping[str, int],
    shards: Mapping[str, Sequence[PathLike]],
    home: Path | None = None,
) -> None:
    """Describe a corpus of the first `counts[source]` windows of each source's shards.

    `home` is the folder in which the manifest will lie, if it is written elsewhere.
    """
    parts = []
    lengths = set()
    for source in sorted(filter(counts.get, counts)):
        missing = counts[source]
        for shard_path in shards[source]:
            if not missing:
                break
            shard = open_shard(shard_path)
            rows = min(missing, len(shard))
            missing -= rows
            lengths.add(shard.length)
            relative = Path(os.path.relpath(shard_path, home or Path(path).parent)).as_posix()
            parts.append(
                {"source": source, "shard": relative, "rows": rows, "recipe": digest(shard.recipe)}
            )
        if missing:
            raise MixpickError(
                f"{path} needs {counts[source]:,} windows of {source}, "
                f"but its shards hold {counts[source] - missing:,}"
            )
    if len(lengths) != 1:
        raise MixpickError(f"{path} needs shards of one window length, got {sorted(lengths)}")
    write_json(path, {"format": FORMAT_VERSION, "length": lengths.pop(), "parts": parts})


def _read_manifest(path: PathLike) -> dict:
    manifest = read_json(path)
    if not isinstance(manifest, dict) or not {"format", "parts"} <= manifest.keys():
        raise MixpickError(f"{path} is not a corpus manifest")
    require_format(path, manifest, FORMAT_VERSION)
    return manifest


def source_counts(path: PathLike) -> dict[str, int]:
    """How many windows of each source a manifest holds. Opens no shard."""
    counts: dict[str, int] = {}
    for part in _read_manifest(path)["parts"]:
        counts[part["source"]] = counts.get(part["source"], 0) + part["rows"]
    return counts


class Corpus:
    """The windows of a manifest such as results/quick/corpora/real50.json, read from
    memory-mapped shards. `len` counts them, and `length` is the number of points in each."""

    def __init__(self, path: PathLike) -> None:
        manifest = _read_manifest(path)
        self.name = Path(path).stem
        self.length: int = manifest["length"]
        self.fingerprint = digest(manifest)
        self._blocks: list[np.ndarray] = []
        for part in manifest["parts"]:
            shard_path = Path(path).parent / part["shard"]
            shard = open_shard(shard_path)
            if digest(shard.recipe) != part["recipe"] or len(shard) < part["rows"]:
                raise MixpickError(f"{shard_path} has changed since {path} was written")
            missing = part["rows"]
            for block in shard.blocks:
                if missing:
                    self._blocks.append(block[:missing])
                    missing -= len(self._blocks[-1])
        self._starts = np.cumsum([0, *map(len, self._blocks)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def read(self, rows: np.ndarray) -> np.ndarray:
        """The windows at `rows`, in that order, as float32 of shape (len(rows), length)."""
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(self):
            raise IndexError(f"{self.name} has rows 0 to {len(self) - 1}")
        windows = np.empty((len(rows), self.length), np.float32)
        order = np.argsort(rows)
        edges = np.searchsorted(rows[order], self._starts)
        for index in np.flatnonzero(np.diff(edges)):
            places = order[edges[index] : edges[index + 1]]
            windows[places] = self._blocks[index][rows[places] - self._starts[index]]
        return windows
