"""A trained model as a predictor."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mixpick.benchmark.evaluation import Predictor
from mixpick.benchmark.metrics import Forecast, summarise
from mixpick.benchmark.windows import Windows
from mixpick.files import PathLike
from mixpick.fingerprints import digest
from mixpick.models.registry import load_forecaster

# Fixed, because each piece has its own seed. With up to 128 samples, a chunk is one piece.
_DRAWS_PER_PIECE = 2**25


def trained_model(
    folder: PathLike, name: str, settings: Mapping[str, Any], seed: int, device: str, code: Any
) -> Predictor:
    """The model in `folder`. `code` is the version of the code that forecasts and scores."""
    forecaster = load_forecaster(folder, settings, device)
    used = forecaster.settings.plain()

    def forecast_piece(windows: Windows, piece: slice) -> Forecast:
        # Its own seed makes a task's score the same whichever tasks came before it.
        piece_seed = int(digest(seed, windows.task.key, piece.start), 16) % 2**31
        contexts = windows.contexts(piece, forecaster.context)
        return summarise(forecaster.sample(contexts, windows.task.horizon, piece_seed))

    def forecast(windows: Windows) -> Iterator[Forecast]:
        size = max(1, _DRAWS_PER_PIECE // (used["samples"] * windows.task.horizon))
        for chunk in windows.chunks():
            pieces = [
                forecast_piece(windows, slice(start, min(start + size, chunk.stop)))
                for start in range(chunk.start, chunk.stop, size)
            ]
            yield {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}

    identity = digest(_checksums(folder), used, seed, device, code)
    # To choose a patch size, Moirai reads further back than the context that it forecasts from.
    return Predictor(name, forecast, used, identity, used.get("context", forecaster.context))


def _checksums(folder: PathLike) -> dict[str, str]:
    checksums = {}
    for path in Path(folder).iterdir():
        if path.name == "config.json" or path.suffix == ".safetensors":
            with path.open("rb") as file:
                checksums[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums
