"""GIFT-Eval's eleven metrics: GluonTS's definitions, fed whole arrays of the steps that count."""

from collections.abc import Mapping, Sequence

import numpy as np
from gluonts.ev import metrics as ev

from mixpick.benchmark.leaderboard import METRICS
from mixpick.models.forecaster import DECILES, quantiles

LEVELS = (0.025, *DECILES, 0.975)
_STEPS_PER_BLOCK = 2**14  # Small enough for the cache.

Forecast = Mapping[str, np.ndarray]
"""Arrays of shape (windows, horizon), under "mean" and under each of `LEVELS` as a string."""


def summarise(samples: np.ndarray) -> Forecast:
    """The forecast of samples shaped (windows, samples, horizon)."""
    levels = zip(map(str, LEVELS), quantiles(samples, LEVELS).swapaxes(0, 1), strict=True)
    with np.errstate(invalid="ignore"):
        return {"mean": samples.mean(axis=1, dtype=np.float64), **dict(levels)}


def from_deciles(deciles: Sequence[np.ndarray], mean: np.ndarray | None = None) -> Forecast:
    """The forecast of nine arrays shaped (windows, horizon), completed as GluonTS does it.

    The mean defaults to the median. Each halving of a tail's probability adds the distance
    between its two outer deciles.
    """
    return {
        "mean": deciles[4] if mean is None else mean,
        **dict(zip(map(str, DECILES), deciles, strict=True)),
        "0.025": deciles[0] + 2 * (deciles[0] - deciles[1]),
        "0.975": deciles[-1] + 2 * (deciles[-1] - deciles[-2]),
    }


class Scorer:
    """Pools the steps of a task. GluonTS masks those that drop out; leaving them out is faster."""

    def __init__(self) -> None:
        unscaled = ev.MSE("mean") + ev.MSE("0.5") + ev.MAE() + ev.RMSE() + ev.NRMSE() + ev.ND()
        self._unscaled = (unscaled + ev.MeanWeightedSumQuantileLoss(DECILES))()
        self._scaled = (ev.MASE() + ev.MSIS())()
        self._mape = ev.MAPE()()
        self._smape = ev.SMAPE()()

    def add(self, labels: np.ndarray, scales: np.ndarray, forecast: Forecast) -> None:
        """Count windows with `labels` of shape (windows, horizon), and MASE's scale for each."""
        columns = {
            **forecast,
            "label": labels,
            "seasonal_error": np.broadcast_to(scales[:, None], labels.shape),
        }
        size = max(1, _STEPS_PER_BLOCK // labels.shape[1])
        for start in range(0, len(labels), size):
            block = {
                name: values[start : start + size].astype(np.float64).ravel()
                for name, values in columns.items()
            }
            self._add_steps(_where(np.isfinite(block["label"]), block))

    def _add_steps(self, steps: Forecast) -> None:
        self._unscaled.update(steps)
        point = {name: steps[name] for name in ("label", "0.5")}
        interval = {name: steps[name] for name in ("0.025", "0.975", "seasonal_error")}
        self._scaled.update(_where(steps["seasonal_error"] > 0, point | interval))
        self._mape.update(_where(steps["label"] != 0, point))
        self._smape.update(_where((steps["label"] != 0) | (steps["0.5"] != 0), point))

    def scores(self) -> dict[str, float]:
        """Each metric by its name on the leaderboard. One to which no step counts is NaN."""
        with np.errstate(divide="ignore", invalid="ignore"):
            found = self._unscaled.get() | self._scaled.get()
            found |= {metric.name: metric.get() for metric in (self._mape, self._smape)}
        return {name: float(found[name]) for name in METRICS}


def _where(keep: np.ndarray, columns: Forecast) -> Forecast:
    if keep.all():
        return columns
    places = np.flatnonzero(keep)
    return {name: values[places] for name, values in columns.items()}
