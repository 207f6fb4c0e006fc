"""Dated forecasts of a user's series."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mixpick.benchmark.tasks import require_horizon
from mixpick.errors import MixpickError
from mixpick.files import PathLike
from mixpick.models.forecaster import DECILES, Forecaster
from mixpick.models.registry import load_forecaster
from mixpick.series.reading import OwnData, read_series
from mixpick.series.settings import ReadingOptions

# Of contexts and horizons in one call of a model, which may draw many paths for each.
_BATCH_POINTS = 2**19


def forecast(
    data: PathLike | pd.DataFrame | OwnData,
    horizon: int,
    model: Forecaster | PathLike,
    *,
    reading: Mapping[str, Any] | ReadingOptions | None = None,
    seed: int | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """Forecast the `horizon` steps that follow the last value of each series.

    `data` is a file or a DataFrame, which `read_series` reads with the options `reading`, or what
    it returned. `model` is a forecaster, or a model folder to load on `device`: "auto", "cpu" or
    "cuda". `seed` replaces the model's own.

    The result has a row for each series and step, in that order: `unique_id`, `ds`, and the deciles
    `0.1` to `0.9`. `ds` holds times, or step numbers if the data have no dates.
    """
    require_horizon(horizon)
    if not isinstance(data, OwnData):
        data = read_series(data, reading)
    elif reading:
        raise MixpickError("these series are already read: give `reading` to `read_series`")
    names, times = list(data.series), data.future(horizon)
    if not isinstance(model, Forecaster):
        model = load_forecaster(model, device=device)
    seed = model.seed if seed is None else seed
    deciles = np.empty((len(DECILES), len(names), horizon))
    longest = min(model.context, max(map(len, data.series.values())))
    size = max(1, _BATCH_POINTS // (longest + horizon))
    for number, first in enumerate(range(0, len(names), size)):
        batch = {name: data.series[name][-model.context :] for name in names[first : first + size]}
        # With one seed for all, the batches would repeat each other's sampling errors.
        predicted = _predict(model, batch, horizon, seed + number)
        deciles[:, first : first + size] = predicted.swapaxes(0, 1)
    columns = {str(level): values.ravel() for level, values in zip(DECILES, deciles, strict=True)}
    ids = np.repeat(np.array(names, object), horizon)
    return pd.DataFrame({"unique_id": ids, "ds": times, **columns}, copy=False)


def _predict(
    model: Forecaster, batch: Mapping[str, np.ndarray], horizon: int, seed: int
) -> np.ndarray:
    deciles = np.asarray(model.predict(list(batch.values()), horizon, seed))
    if deciles.shape != (shape := (len(batch), len(DECILES), horizon)):
        raise MixpickError(f"{model.name} gave deciles of shape {deciles.shape}, and not {shape}")
    if not (finite := np.isfinite(deciles).all(axis=(1, 2))).all():
        name = list(batch)[finite.argmin()]
        raise MixpickError(f"the forecast of {model.name} for the series {name!r} is not finite")
    return deciles
