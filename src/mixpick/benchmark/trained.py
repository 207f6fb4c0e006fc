"""A forecaster as a predictor."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from mixpick.benchmark.metrics import Forecast, from_deciles, summarise
from mixpick.benchmark.predictor import Predictor
from mixpick.benchmark.windows import Windows
from mixpick.digests import digest
from mixpick.models.forecaster import Forecaster, SamplingForecaster

# Fixed, because each piece has its own seed. With up to 128 samples, a chunk is one piece.
_DRAWS_PER_PIECE = 2**25


def as_predictor(model: Forecaster, benchmark: str, seed: int | None = None) -> Predictor:
    """`model` with the settings that hold on the benchmark of this origin."""
    model = copy(model)
    model.settings = model.settings.on(benchmark)
    used = model.settings.plain()
    seed = model.seed if seed is None else seed

    def forecast_piece(windows: Windows, piece: slice) -> Forecast:
        # Its own seed makes a task's score the same whichever tasks came before it.
        piece_seed = int(digest(seed, windows.task.key, piece.start), 16) % 2**31
        arguments = windows.contexts(piece, model.context), windows.task.horizon, piece_seed
        if isinstance(model, SamplingForecaster):
            return summarise(model.sample(*arguments))
        return from_deciles(list(model.predict(*arguments).swapaxes(0, 1)))

    def forecast(windows: Windows) -> Iterator[Forecast]:
        model.season = windows.task.season
        size = max(1, _DRAWS_PER_PIECE // (used.get("samples", 1) * windows.task.horizon))
        for chunk in windows.chunks():
            pieces = [
                forecast_piece(windows, slice(start, min(start + size, chunk.stop)))
                for start in range(chunk.start, chunk.stop, size)
            ]
            yield {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}

    # To choose a patch size, Moirai reads further back than the context that it forecasts from.
    context = None if model.reads_season else used.get("context", model.context)
    return Predictor(model.name, forecast, used, digest(model.identity, used, seed), context)
