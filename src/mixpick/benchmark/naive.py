"""The leaderboard's baseline: statsforecast's seasonal naive, with its normal quantiles."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from mixpick.benchmark.evaluation import Predictor
from mixpick.benchmark.metrics import DECILES, Forecast
from mixpick.benchmark.windows import Windows
from mixpick.corpus.gaps import fill_gaps
from mixpick.fingerprints import code_version

NAME = "seasonal-naive"
_DEVIATIONS = {str(level): NormalDist().inv_cdf(level) for level in DECILES}
# The leaderboard's baseline gives only deciles, and GluonTS extends them with an exponential tail:
# each halving of the tail's probability adds the distance between the outer two.
_TAIL = _DEVIATIONS["0.8"] + 3 * (_DEVIATIONS["0.9"] - _DEVIATIONS["0.8"])
_DEVIATIONS |= {"mean": 0.0, "0.025": -_TAIL, "0.975": _TAIL}


def seasonal_naive() -> Predictor:
    return Predictor(NAME, forecast_naively, settings={}, identity=code_version(__name__))


def forecast_naively(windows: Windows) -> Iterator[Forecast]:
    """Repeat the last season of each context, one chunk at a time."""
    filled = Windows(windows.task, [fill_gaps(values) for values in windows.series])
    # The filling of a context that has no value at all comes from its future, so it is not used.
    first_values = np.array([np.isfinite(values).argmax() for values in windows.series])
    blank = (windows.cuts <= first_values[:, None]).ravel()
    spreads = np.sqrt(filled.mean_change(power=2))
    lags = windows.lags().ravel()
    steps = np.arange(windows.task.horizon)
    for chunk in windows.chunks():
        contexts = filled.contexts(chunk, newest=windows.task.season)
        seasons = zip(contexts, lags[chunk].tolist(), strict=True)
        points = np.stack([context[steps % lag - lag] for context, lag in seasons])
        points[blank[chunk, None] | np.isnan(points)] = 0
        spread = spreads[chunk, None] * np.sqrt(steps // lags[chunk, None] + 1)
        yield {name: points + deviation * spread for name, deviation in _DEVIATIONS.items()}
