"""statsforecast's AutoETS, AutoARIMA and Theta, fitted to each context."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mixpick.logs import logger
from mixpick.models.forecaster import Forecaster
from mixpick.models.references.extras import import_extra
from mixpick.models.settings import Context, ForecastSettings
from mixpick.series.gaps import fill_gaps

VERSION = 1
_CLASSES = {"auto-ets": "AutoETS", "auto-arima": "AutoARIMA", "theta": "Theta"}
_LEVELS = [20, 40, 60, 80]
_DECILES = [*(f"lo-{x}" for x in reversed(_LEVELS)), "mean", *(f"hi-{x}" for x in _LEVELS)]


class ClassicalSettings(ForecastSettings):
    context: Context = 1000
    """Points that a model is fitted to, or three seasons if those are more."""


class Classical(Forecaster):
    settings: ClassicalSettings
    reads_season = True

    def __init__(self, name: str, settings: Mapping[str, Any], device: str) -> None:
        self.settings = ClassicalSettings.parse(settings)
        models = import_extra("statsforecast.models", name)
        self._class, self._fallback = getattr(models, _CLASSES[name]), models.Naive

    @property
    def context(self) -> int:  # type: ignore[override]
        return max(self.settings.context, 3 * self.season)

    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        deciles, failures = np.empty((len(contexts), len(_DECILES), horizon)), 0
        for row, context in zip(deciles, contexts, strict=True):
            past = np.nan_to_num(fill_gaps(np.asarray(context[-self.context :], float)))
            found = _fitted(self._class(season_length=self.season), past, horizon)
            if found is None:
                failures += 1
                found = _fitted(self._fallback(), past, horizon)
            row[:] = past[-1] if found is None else found
        if failures:
            logger.warning(
                "%s could not be fitted to %d of %d contexts, which got the naive forecast",
                *(self.name, failures, len(contexts)),
            )
        return deciles


def _fitted(model: Any, past: np.ndarray, horizon: int) -> np.ndarray | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            found = model.forecast(y=past, h=horizon, level=_LEVELS)
        except Exception:  # On a short or flat series it raises several kinds, Exception included.
            return None
    deciles = np.array([found[key] for key in _DECILES], float)
    # Simulated intervals are not always centred on the mean.
    return np.sort(deciles, axis=0) if np.isfinite(deciles).all() else None
