"""The leaderboard's baseline: statsforecast's seasonal naive, with its normal quantiles."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from mixpick.benchmark.evaluation import Predictor, score_task
from mixpick.benchmark.leaderboard import CRPS, MASE
from mixpick.benchmark.metrics import DECILES, Forecast
from mixpick.benchmark.windows import Windows
from mixpick.corpus.gaps import fill_gaps
from mixpick.errors import MixpickError
from mixpick.fingerprints import code_version

NAME = "seasonal-naive"
_DEVIATIONS = {str(level): NormalDist().inv_cdf(level) for level in DECILES}


def seasonal_naive() -> Predictor:
    return Predictor(NAME, forecast_naively, settings={}, identity=code_version(__name__))


def require_unit(name: str, windows: Windows) -> None:
    """Every score is divided by seasonal naive's. Refuse a task on which that cannot be done."""
    row = score_task(seasonal_naive(), windows)["row"]
    for label, metric in (("CRPS", CRPS), ("MASE", MASE)):
        if not 0 < row[metric] < np.inf:
            raise MixpickError(
                f"{name} cannot rank models: seasonal naive's {label} on it is {row[metric]}, as "
                "when the series are constant, repeat exactly, or are all zero in the test period"
            )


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
        deciles = {
            level: (points + deviation * spread).astype(np.float32)  # As the reference rounds them.
            for level, deviation in _DEVIATIONS.items()
        }
        yield {"mean": points, **deciles, **_tails(deciles)}


def _tails(deciles: Forecast) -> Forecast:
    """The levels that MSIS needs, as GluonTS extrapolates them for the leaderboard's baseline.

    Each halving of a tail's probability adds the distance between its two outer deciles.
    """
    return {
        level: deciles[outer] + 2 * (deciles[outer] - deciles[inner])
        for level, outer, inner in (("0.025", "0.1", "0.2"), ("0.975", "0.9", "0.8"))
    }
