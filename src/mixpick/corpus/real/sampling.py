"""Sampling one data set in a single pass over its files, with windows to spare for backfill.

Every candidate gets a random rank, and the lowest ranks of all files are kept. So the sample is
uniform although no file is seen twice, and what a finished file gave survives an interruption.
"""

import math
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mixpick.corpus.real.cutting import Cutter
from mixpick.corpus.real.pools import PRETRAIN_REPOSITORY
from mixpick.corpus.real.samples import Joined, Sample, write_sample
from mixpick.digests import digest
from mixpick.files import PathLike, read_json
from mixpick.logs import logger, progress
from mixpick.series.gluonts_folders import SavedFile
from mixpick.series.hub import Snapshot
from mixpick.store.components import component

VERSION = 1
_SPARE_SHARE = 0.1
_FEWEST_SPARES = 128
_CANDIDATES_PER_WINDOW = 3  # As the authors drew, since cleaning rejects some.
_FEWEST_CANDIDATES_PER_WINDOW = 2


def sample_dataset(
    plan_path: PathLike,
    name: str,
    copy: Path | None,
    samples: PathLike,
    progress_folder: Path | None = None,
) -> None:
    """Write the sample `samples/name`, from the folder `copy` or else from the hub.

    A data set that has no windows in the plan gets an empty sample.
    """
    plan, stem = read_json(plan_path), Path(samples, name)
    if name not in plan["datasets"]:
        write_sample(stem, [])
        return
    entry = plan["datasets"][name]
    wanted = entry["windows"] + max(_FEWEST_SPARES, int(_SPARE_SHARE * entry["windows"]))
    unfinished = Path(progress_folder or samples, f".{name}.unfinished")
    sources = [_change_time(copy / file) for file in entry["files"]] if copy else plan["commit"]
    code = component(__name__).identity
    work = unfinished / digest(entry, sources, plan["length"], plan["seed"], code)
    if unfinished.exists() and not work.exists():
        shutil.rmtree(unfinished)
    parts = []
    with progress(f"sampling {name}", len(entry["files"]), "files") as meter:
        for number, file in enumerate(entry["files"]):
            part = work / str(number)
            if not Sample.exists(part):
                with _on_disk(file, plan, entry, copy, work / "download") as path:
                    _sample_file(SavedFile(path), file, plan, entry, wanted, part)
            parts.append(part)
            meter.update()
    candidates = Joined([Sample(part) for part in parts], plan["length"])
    lowest = np.argsort(candidates.records["rank"], kind="stable")[:wanted]
    kept = write_sample(stem, candidates.read(lowest))
    logger.info("%s: kept %d windows, of which %d are needed", name, len(kept), entry["windows"])
    shutil.rmtree(unfinished)


def _change_time(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


@contextmanager
def _on_disk(
    file: str, plan: Mapping[str, Any], entry: Mapping[str, Any], copy: Path | None, scratch: Path
) -> Iterator[Path]:
    if copy:
        yield copy / file
        return
    shutil.rmtree(scratch, ignore_errors=True)  # What a killed job left.
    try:
        yield Snapshot(PRETRAIN_REPOSITORY, plan["commit"], entry["files"]).fetch(file, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _sample_file(
    file: SavedFile,
    path_in_pool: str,
    plan: Mapping[str, Any],
    entry: Mapping[str, Any],
    wanted: int,
    part: Path,
) -> None:
    # `datasets` gives each file about as many rows, so files that are not read need not be seen.
    share_read = len(entry["files"]) / entry["files_total"]
    chance = _CANDIDATES_PER_WINDOW * wanted / (entry["supply"] * share_read)
    own_part = wanted * min(1, len(file) / (entry["rows"] * share_read))
    random = np.random.default_rng(int(digest(plan["seed"], path_in_pool), 16))
    blocks = Cutter(file, plan["length"], random).cut(
        entry["windows_per_series"], chance, math.ceil(_FEWEST_CANDIDATES_PER_WINDOW * own_part)
    )
    write_sample(part, blocks)
