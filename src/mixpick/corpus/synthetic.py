"""Writing generated windows to a file, one block at a time."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mixpick.corpus.shards import record_batch, shard_schema, write_shard
from mixpick.corpus.space import require_space
from mixpick.errors import MixpickError
from mixpick.files import PathLike, atomic_path
from mixpick.generators.mixture import Mixture
from mixpick.generators.own import OwnGenerator, OwnSampler
from mixpick.generators.sampling import Changes, Sampler, check_stretch, check_threads
from mixpick.logs import progress

VERSION = 1
_POINTS_PER_BLOCK = 2**22


def write_generated(
    path: PathLike,
    name: Mixture,
    count: int,
    *,
    length: int = 1024,
    seed: int = 42,
    start: int = 0,
    preset: str = "paper",
    settings: Changes | None = None,
    threads: int | None = None,
    code: str = "",
) -> None:
    """Write what `mixpick.generate` returns as a shard (.arrow), or as .parquet or .npy.

    Arrow and Parquet files record how they were made, with `code` as the version of the code.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".arrow", ".parquet", ".npy"):
        raise MixpickError(f"cannot write {path}: its name must end in .arrow, .parquet or .npy")
    if Path(path).is_dir():
        raise MixpickError(f"cannot write {path}: it is a folder")
    sampler = Sampler(name, length=length, seed=seed, preset=preset, settings=settings)
    start, count = check_stretch(start, count)
    require_space(Path(path), count, sampler.length)
    weights = {family: float(share) for family, share in sampler.shares.items()}
    recipe = {
        "name": name if isinstance(name, str) else weights,
        "settings": {family: ranges.plain() for family, ranges in sampler.ranges.items()},
        "length": sampler.length,
        "seed": sampler.seed,
        "start": start,
        "code": code,
    }
    label = name if isinstance(name, str) else "mixture"
    blocks = _blocks(sampler, start, count, check_threads(threads), label)
    if suffix == ".arrow":
        write_shard(path, blocks, sampler.length, recipe)
    elif suffix == ".parquet":
        _write_parquet(path, blocks, sampler.length, recipe)
    else:
        _write_npy(path, blocks, (count, sampler.length))


def write_own(
    path: PathLike,
    name: str,
    generator: Mapping[str, Any],
    count: int,
    *,
    length: int,
    seed: int,
    start: int,
    code: str,
) -> None:
    """Write a shard of a user's own generator."""
    require_space(Path(path), count, length)
    sampler = OwnSampler(name, OwnGenerator.parse(generator), length, seed)
    recipe = {
        "name": name,
        **generator,
        "length": length,
        "seed": seed,
        "start": start,
        "code": code,
    }
    write_shard(path, _blocks(sampler, start, count, 1, name), length, recipe)


def _blocks(
    sampler: Sampler | OwnSampler, start: int, count: int, threads: int, label: str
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
