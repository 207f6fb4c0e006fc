"""One proxy run: a short training on one mixture, scored on validation windows."""

import math
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from mixpick.benchmark.evaluation import Benchmark, score_task
from mixpick.benchmark.leaderboard import CRPS
from mixpick.benchmark.trained import as_predictor
from mixpick.corpus.manifest import write_manifest
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.search.validation import validation_windows
from mixpick.training.loop import train

VERSION = 2
FORMAT_VERSION = 1


def run_proxy(
    model: str,
    settings: Mapping[str, Any],
    shards: Mapping[str, Sequence[PathLike]],
    benchmark: Benchmark,
    out: PathLike,
    *,
    work: Path,
    weights: Mapping[str, float],
    counts: Mapping[str, int],
    seeds: Sequence[int],
    validation_series: int,
    device: str = "auto",
) -> None:
    """Train on the mixture with these `weights` and `counts` of windows, and write its scores.

    A score is the geometric mean over `seeds`. An interrupted proxy resumes from the folder `work`.
    """
    validation = list(validation_windows(benchmark, validation_series))
    if not validation:
        raise MixpickError("no series of the benchmark is long enough for a validation window")
    write_manifest(manifest := work / "proxy.json", counts, shards)
    scores: dict[str, list[float]] = {each.task.key: [] for each in validation}
    for seed in seeds:
        forecaster = train(model, settings, manifest, seed, work / f"seed{seed}", device=device)
        predictor = as_predictor(forecaster, benchmark.name)
        for each in validation:
            scores[each.task.key].append(score_task(predictor, each)["row"][CRPS])
    # A window whose labels are all zero or missing has no score, whatever the model.
    crps = {
        task: geometric_mean(own) if all(0 < score < math.inf for score in own) else None
        for task, own in scores.items()
    }
    write_json(out, {"format": FORMAT_VERSION, "weights": dict(weights), "crps": crps})
    shutil.rmtree(work)
