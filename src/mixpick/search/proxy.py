"""One proxy run: a short training on a random mixture, scored on validation windows."""

import math
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mixpick.benchmark.evaluation import Benchmark, score_task
from mixpick.benchmark.leaderboard import CRPS
from mixpick.benchmark.trained import as_predictor
from mixpick.corpus.manifest import write_manifest
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.search.design import proxy_weights
from mixpick.search.validation import validation_windows
from mixpick.training.loop import train
from mixpick.weights import apportion

VERSION = 1
FORMAT_VERSION = 1


def run_proxy(
    model: str,
    settings: Mapping[str, Any],
    shards: Mapping[str, Sequence[PathLike]],
    benchmark: Benchmark,
    out: PathLike,
    *,
    work: Path,
    index: int,
    windows: int,
    seed: int,
    validation_series: int,
    device: str = "auto",
) -> None:
    """Train on `windows` windows of mixture number `index`, and write its weights and scores.

    An interrupted proxy resumes from the folder `work`.
    """
    validation = list(validation_windows(benchmark, validation_series))
    if not validation:
        raise MixpickError("no series of the benchmark is long enough for a validation window")
    counts = apportion(proxy_weights(list(shards), seed, index), windows)
    manifest = work / f"proxy{index}.json"
    write_manifest(manifest, counts, shards)
    forecaster = train(model, settings, manifest, seed, work, device=device)
    predictor = as_predictor(forecaster, benchmark.name)
    scores = {each.task.key: score_task(predictor, each)["row"][CRPS] for each in validation}
    record = {
        "format": FORMAT_VERSION,
        "weights": {name: counts.get(name, 0) / windows for name in sorted(shards)},
        # A window whose labels are all zero or missing has no score, whatever the model.
        "crps": {task: score if 0 < score < math.inf else None for task, score in scores.items()},
    }
    write_json(out, record)
    shutil.rmtree(work)
