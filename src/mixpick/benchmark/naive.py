"""The leaderboard's baseline: statsforecast's seasonal naive, with its normal quantiles."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from mixpick.benchmark.metrics import DECILES, Forecast, from_deciles
from mixpick.benchmark.predictor import Predictor
from mixpick.benchmark.registry import UNIT
from mixpick.benchmark.tasks import Task
from mixpick.benchmark.windows import Windows
from mixpick.models.forecaster import Forecaster
from mixpick.models.settings import ForecastSettings
from mixpick.series.gaps import fill_gaps
from mixpick.store.components import component

VERSION = 1
_DEVIATIONS = [NormalDist().inv_cdf(level) for level in DECILES]


def seasonal_naive() -> Predictor:
    return Predictor(UNIT, forecast_naively, settings={}, identity=component(__name__).identity)


class SeasonalNaive(Forecaster):
    """For forecasts beyond the end of series."""

    context, reads_season = sys.maxsize, True

    def __init__(self, name: str, settings: Mapping[str, Any], device: str) -> None:
        self.settings = ForecastSettings.parse(settings)

    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        task = Task("", "", "", "", "", horizon, self.season, competition=True)
        unknown = np.full(horizon, np.nan)
        chunks = forecast_naively(Windows(task, [np.append(x, unknown) for x in contexts]))
        return np.concatenate([np.stack([x[str(q)] for q in DECILES], axis=1) for x in chunks])


def forecast_naively(windows: Windows) -> Iterator[Forecast]:
    """Repeat the last season of each context, one chunk at a time."""
    filled = Windows(windows.task, [fill_gaps(values) for values in windows.series])
    # The filling of a context that has no value at all comes from its future, so it is not used.
    first_values = np.array([np.isfinite(values).argmax() for values in windows.series])
    blank = (windows.cuts <= first_values[:, None])[windows.places]
    spreads = np.sqrt(filled.mean_change(power=2))
    lags = windows.lags()[windows.places]
    steps = np.arange(windows.task.horizon)
    # The reference rounds its quantiles to float32, which is what GIFT-Eval's series are.
    precision = np.result_type(windows.labels, np.float32)
    for chunk in windows.chunks():
        contexts = filled.contexts(chunk, newest=windows.task.season)
        seasons = zip(contexts, lags[chunk].tolist(), strict=True)
        points = np.stack([context[steps % lag - lag] for context, lag in seasons])
        points[blank[chunk, None] | np.isnan(points)] = 0
        spread = spreads[chunk, None] * np.sqrt(steps // lags[chunk, None] + 1)
        deciles = [(points + deviation * spread).astype(precision) for deviation in _DEVIATIONS]
        yield from_deciles(deciles, mean=points)
