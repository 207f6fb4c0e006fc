"""Writing generated windows to a file, one block at a time."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mixpick.corpus.shards import record_batch, shard_schema, write_shard
from mixpick.corpus.space import require_space
from mixpick.files import PathLike, atomic_path, require_output
from mixpick.generators.catalogue import Mixture
from mixpick.generators.sampling import Sampler, check_stretch, check_threads, open_sampler
from mixpick.generators.sources import Family, Mixed, Source
from mixpick.logs import progress

VERSION = 1
_POINTS_PER_BLOCK = 2**22


def write_generated(
    path: PathLike,
    name: Mixture,
    count: int,
    *,
    start: int = 0,
    threads: int | None = None,
    **options: Any,
) -> int:
    """Write what `mixpick.generate` returns as a shard (.arrow), or as .parquet or .npy.

    `options` are its other arguments. Returns the windows' length.
    """
    require_output(Path(path), (".arrow", ".parquet", ".npy"))
    sampler = open_sampler(name, **options)
    write_windows(
        path, name if isinstance(name, str) else "mixture", sampler, start, count, threads
    )
    return sampler.length


def write_windows(
    path: PathLike,
    label: str,
    sampler: Sampler,
    start: int,
    count: int,
    threads: int | None,
    code: str = "",
) -> None:
    """Arrow and Parquet files record how they were made, with `code` as the version of the code."""
    start, count = check_stretch(start, count)
    require_space(Path(path), count, sampler.length)
    recipe = _described(label, sampler.source) | {"length": sampler.length, "seed": sampler.seed}
    recipe |= {"start": start, "code": code}
    blocks = _blocks(sampler, start, count, check_threads(threads), label)
    match Path(path).suffix.lower():
        case ".arrow":
            write_shard(path, blocks, sampler.length, recipe)
        case ".parquet":
            _write_parquet(path, blocks, sampler.length, recipe)
        case _:
            _write_npy(path, blocks, (count, sampler.length))


def _described(label: str, source: Source) -> dict[str, Any]:
    """Without the names that only a study gives, since its shards may serve another."""
    if isinstance(source, Family):
        return {"name": source.name, "settings": {source.name: source.ranges.plain()}}
    if not isinstance(source, Mixed):
        return source.identity()
    weights = {name: float(share) for name, share in source.shares.items()}
    settings = {
        name: each.ranges.plain() if isinstance(each, Family) else each.identity()
        for name, each in source.sources.items()
    }
    return {"name": weights if label == "mixture" else label, "settings": settings}


def _blocks(
    sampler: Sampler, start: int, count: int, threads: int, label: str
) -> Iterator[np.ndarray]:
    step = _POINTS_PER_BLOCK // sampler.length
    with progress(label, count, "windows") as meter:
        for done in range(0, count, step):
            rows = min(step, count - done)
            yield sampler.draw(start + done, rows, threads)
            meter.update(rows)


def _write_parquet(
    path: PathLike, blocks: Iterable[np.ndarray], length: int, recipe: Mapping[str, Any]
) -> None:
    from pyarrow.parquet import ParquetWriter  # Shard jobs need not wait for this import.

    schema = shard_schema(length, recipe)
    # Random floats hardly repeat, so a dictionary of them only costs time.
    with atomic_path(path) as scratch, ParquetWriter(scratch, schema, use_dictionary=False) as file:
        for block in blocks:
            file.write_batch(record_batch(block, schema))


def _write_npy(path: PathLike, blocks: Iterable[np.ndarray], shape: tuple[int, int]) -> None:
    header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks:
            file.write(block.data)
