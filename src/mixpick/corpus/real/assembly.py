"""Joining the data sets' samples into shuffled shards, with backfill, an audit and provenance."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mixpick.corpus.real.samples import Joined, Sample
from mixpick.corpus.shards import write_shard
from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.files import PathLike, atomic_path, read_json, write_json
from mixpick.logs import progress

VERSION = 1
FORMAT_VERSION = 1
# As release 0.1.0 had it, so that equal windows get equal recipes, and its manifests still fit.
_CONTENT_SALT = "e1b0928eb29067c2"
_COLUMNS_OF_PLAN = ("freq", "domain", "simulated", "files_total")


def assemble(
    plan_path: PathLike,
    samples: PathLike,
    shard_windows: int,
    shards: Sequence[PathLike],
    audit: PathLike,
    provenance: PathLike,
) -> None:
    """Write `shards`, and in `provenance` a row for each of their windows, in the same order."""
    plan = read_json(plan_path)
    names, length = list(plan["datasets"]), plan["length"]
    parts = [Sample(Path(samples, name)) for name in names]
    allocated = np.array([entry["windows"] for entry in plan["datasets"].values()])
    counts = backfill(names, allocated, np.array([len(sample) for sample in parts]))
    joined = Joined(parts, length)
    in_order = [start + np.arange(n) for start, n in zip(joined.starts, counts, strict=False)]
    # Shuffled, because a blend takes the first rows.
    rows = np.random.default_rng(plan["seed"]).permutation(np.concatenate(in_order))
    content = digest(
        [sample.checksum for sample in parts], counts.tolist(), plan["seed"], _CONTENT_SALT
    )
    recipe = {"source": "real", "origin": plan["origin"], "seed": plan["seed"], "content": content}
    with progress("writing the real shards", len(rows), "windows") as meter:
        for path, start in zip(shards, range(0, len(rows), shard_windows), strict=True):
            own = rows[start : start + shard_windows]
            blocks = (windows for windows, _ in joined.read(own))
            write_shard(path, blocks, length, recipe | {"start": start, "count": len(own)})
            meter.update(len(own))
    datasets, records = joined.sample_of(rows), joined.records[rows]
    backfilled = rows - joined.starts[datasets] >= allocated[datasets]
    if not plan["overlapping"]:
        backfilled |= records["rank"] >= 1
    columns = {
        "dataset": pa.DictionaryArray.from_arrays(datasets.astype(np.int32), names),
        "series": pa.array(records["series"].tolist(), pa.string()),
        "offset": records["offset"],
        "valid_length": records["valid_length"],
        "backfilled": backfilled,
    }
    with atomic_path(provenance) as scratch:
        pq.write_table(pa.table(columns, metadata={"format": str(FORMAT_VERSION)}), scratch)
    tallies = {"backfilled": backfilled, "short": records["valid_length"] < length}
    counted = {
        key: np.bincount(datasets[hit], minlength=len(names)) for key, hit in tallies.items()
    }
    write_json(audit, _audit(plan, {"windows": counts, "allocated": allocated, **counted}))


def backfill(names: Sequence[str], allocated: np.ndarray, available: np.ndarray) -> np.ndarray:
    """How many windows to take of each. What one lacks, the others give in turn from their spares.

    >>> backfill("abc", np.array([9, 2, 2]), np.array([4, 3, 9])).tolist()
    [4, 3, 6]
    """
    counts = np.minimum(allocated, available)
    missing = allocated.sum() - counts.sum()
    spares = available - counts
    if spares.sum() < missing:
        shortfalls = ", ".join(
            f"{names[place]} gave {available[place]:,} of {allocated[place]:,}"
            for place in np.flatnonzero(available < allocated).tolist()
        )
        raise MixpickError(
            f"the real pool is {missing - spares.sum():,} usable windows short ({shortfalls}): "
            "ask for fewer windows, or leave those data sets out with real.exclude"
        )
    turns = np.concatenate([np.arange(spare) for spare in spares])
    givers = np.repeat(np.arange(len(names)), spares)[np.argsort(turns, kind="stable")[:missing]]
    return counts + np.bincount(givers, minlength=len(names))


def _audit(plan: Mapping[str, Any], tallies: Mapping[str, np.ndarray]) -> dict[str, Any]:
    datasets = [
        {
            "name": name,
            **{column: entry[column] for column in _COLUMNS_OF_PLAN},
            **{column: int(counts[place]) for column, counts in tallies.items()},
            "files_read": len(entry["files"]),
        }
        for place, (name, entry) in enumerate(plan["datasets"].items())
        if tallies["windows"][place]
    ]
    return {
        "format": FORMAT_VERSION,
        **{key: plan[key] for key in ("origin", "commit", "overlapping", "left_out", "too_short")},
        **plan.get("own", {}),
        "datasets": datasets,
    }
