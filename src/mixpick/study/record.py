"""Writing `study.json`, once the results beside it are seen to be of the study that it describes.

Snakemake misses a changed setting for any job of which it has no record: one that finished after
Snakemake was killed, or any at all if `.snakemake/` was lost.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mixpick.corpus.shards import open_shard
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, write_json


def _differ(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """A setting that only one release has is no difference."""
    return any(stored[key] != wanted[key] for key in stored.keys() & wanted.keys())


def _stale(folder: Path, description: Mapping[str, Any]) -> Iterator[Path]:
    study = description["settings"]
    for name, ranges in study["generators"].items():
        for path in sorted(folder.glob(f"shards/{name}/*.arrow"))[:1]:
            recipe = open_shard(path).recipe
            used = any(name in shares for shares in description["corpora"].values())
            sizes = {key: study[key] for key in ("length", "seed")}
            if used and (_differ(recipe["settings"][name], ranges) or _differ(recipe, sizes)):
                yield path.parent
    for run in description["runs"]:
        place = folder / "runs" / run["model"] / run["corpus"] / f"seed{run['seed']}"
        wanted = (study["models"] | study["own_models"])[run["model"]]
        trained = read_json(place / "training.json")["settings"]
        if any(_differ(trained[group], wanted[group]) for group in trained):
            yield place
        elif _differ(read_json(place / "evaluation.json")["forecast"], wanted["forecast"]):
            yield place / "all_results.csv"


def write_record(path: PathLike, description: Mapping[str, Any]) -> None:
    if stale := [str(each) for each in _stale(Path(path).parent, description)]:
        raise MixpickError(
            "these results were made under other settings than the study now has. Restore the "
            "settings, or delete these to have them made again:\n" + "\n".join(stale)
        )
    write_json(path, description)
