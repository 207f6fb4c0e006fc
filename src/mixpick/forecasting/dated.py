"""Dated forecasts of a user's series."""

import os
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mixpick.benchmark.season import season_of_data
from mixpick.benchmark.tasks import require_horizon
from mixpick.errors import MixpickError
from mixpick.files import PathLike, require_output
from mixpick.forecasting.writing import SUFFIXES, require_room, write_forecasts
from mixpick.logs import progress, reading_logger
from mixpick.models.forecaster import DECILES, Forecaster
from mixpick.models.registry import SHIPPED, load_forecaster, locate
from mixpick.series.reading import OwnData, read_series
from mixpick.series.settings import ReadingOptions

# Of contexts and horizons in one call of a model, which may draw many paths for each.
_BATCH_POINTS = 2**19
_PLOT_SUFFIXES = (".png", ".pdf", ".svg")


def forecast(
    data: PathLike | pd.DataFrame | pd.Series | OwnData,
    horizon: int,
    model: Forecaster | PathLike = SHIPPED,
    *,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    season: int | None = None,
    reading: Mapping[str, Any] | ReadingOptions | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """Forecast the `horizon` steps that follow the last value of each series.

    `data` is a file or a DataFrame, which `read_series` reads with the options `reading`, or what
    it returned. `model` is a forecaster, or anything that `load_forecaster` takes with `settings`
    and `device`. `seed` replaces the model's own. Only the seasonal baselines use `season`, which
    is found in the data by default.

    The result has a row for each series and step, in that order: `unique_id`, `ds`, and the deciles
    `0.1` to `0.9`. `ds` holds times, or step numbers if the data have no dates. It is also written
    to `out`, a .csv, .xlsx or .parquet file, and drawn in `plot`, a .png, .pdf or .svg file.
    """
    require_horizon(horizon)
    inputs = [Path(data).expanduser()] if isinstance(data, str | os.PathLike) else []
    out, plot = (None if path is None else Path(path).expanduser() for path in (out, plot))
    for path, suffixes in ((out, SUFFIXES), (plot, _PLOT_SUFFIXES)):
        if path:
            require_output(path, suffixes, inputs)
    if not isinstance(model, Forecaster):
        locate(model)  # A wrong name is refused before a large file is read.
    elif settings:
        raise MixpickError("this model is already loaded: give `settings` to `load_forecaster`")
    if not isinstance(data, OwnData):
        data = read_series(data, reading)
    elif reading:
        raise MixpickError("these series are already read: give `reading` to `read_series`")
    require_room(len(data.series) * horizon, out)
    names, times = list(data.series), data.future(horizon)
    if not isinstance(model, Forecaster):
        model = load_forecaster(model, settings, device)
    model = _with_season(model, data, season)
    deciles = _predict_all(model, data.series, horizon, model.seed if seed is None else seed)
    columns = {str(level): values.ravel() for level, values in zip(DECILES, deciles, strict=True)}
    ids = np.repeat(np.array(names, object), horizon)
    forecasts = pd.DataFrame({"unique_id": ids, "ds": times, **columns}, copy=False)
    if out:
        write_forecasts(forecasts, out)
    if plot:
        from mixpick.forecasting.plot import plot_forecasts  # It loads matplotlib.

        plot_forecasts(data, forecasts, model.name, plot)
    return forecasts


def _with_season(model: Forecaster, data: OwnData, season: int | None) -> Forecaster:
    if not model.reads_season:
        if season is not None:
            raise MixpickError(f"{model.name} takes no season: leave it out")
        return model
    model = copy(model)
    model.season = season_of_data(data.series, data) if season is None else season
    if (
        not 1 <= model.season <= (longest := max(map(len, data.series.values())))
        and season is not None
    ):
        raise MixpickError(f"the season must be from 1 to {longest:,}, the longest series' length")
    reading_logger.info("%s uses a season of %d", model.name, model.season)
    return model


def _predict_all(
    model: Forecaster, series: Mapping[str, np.ndarray], horizon: int, seed: int
) -> np.ndarray:
    """Of shape (9, series, horizon)."""
    names, deciles = list(series), np.empty((len(DECILES), len(series), horizon))
    longest = min(model.context, max(map(len, series.values())))
    size = max(1, _BATCH_POINTS // (longest + horizon))
    with progress("forecasting", len(names), "series") as meter:
        for number, first in enumerate(range(0, len(names), size)):
            batch = {name: series[name][-model.context :] for name in names[first : first + size]}
            # With one seed for all, the batches would repeat each other's sampling errors.
            predicted = _predict(model, batch, horizon, seed + number)
            deciles[:, first : first + size] = predicted.swapaxes(0, 1)
            meter.update(len(batch))
    return deciles


def _predict(
    model: Forecaster, batch: Mapping[str, np.ndarray], horizon: int, seed: int
) -> np.ndarray:
    deciles = np.asarray(model.predict(list(batch.values()), horizon, seed))
    if deciles.shape != (shape := (len(batch), len(DECILES), horizon)):
        raise MixpickError(f"{model.name} gave deciles of shape {deciles.shape}, and not {shape}")
    if not (finite := np.isfinite(deciles).all(axis=(1, 2))).all():
        name = list(batch)[finite.argmin()]
        raise MixpickError(
            f"the forecast of {model.name} for the series {name!r} is not finite. "
            "Contexts hold NaN where a series has a gap"
        )
    return deciles
