"""A trained model as a predictor."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mixpick.benchmark.evaluation import Predictor
from mixpick.benchmark.metrics import Forecast, summarise
from mixpick.benchmark.windows import Windows
from mixpick.files import PathLike
from mixpick.fingerprints import digest
from mixpick.models.registry import load_forecaster


def trained_model(
    folder: PathLike, name: str, settings: Mapping[str, Any], seed: int, device: str, code: Any
) -> Predictor:
    """The model in `folder`. `code` is the version of the code that forecasts and scores."""
    forecaster = load_forecaster(folder, settings, device)
    used = forecaster.settings.plain()

    def forecast(windows: Windows) -> Iterator[Forecast]:
        task = windows.task
        for chunk in windows.chunks():
            # Its own seed makes a task's score the same whichever tasks came before it.
            chunk_seed = int(digest(seed, task.key, chunk.start), 16) % 2**31
            contexts = windows.contexts(chunk, forecaster.context)
            yield summarise(forecaster.sample(contexts, task.horizon, chunk_seed))

    return Predictor(name, forecast, used, digest(_checksums(folder), used, seed, device, code))


def _checksums(folder: PathLike) -> dict[str, str]:
    checksums = {}
    for path in Path(folder).iterdir():
        if path.name == "config.json" or path.suffix == ".safetensors":
            with path.open("rb") as file:
                checksums[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums
