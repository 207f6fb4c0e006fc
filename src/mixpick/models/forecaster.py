"""A trained model, as all code that forecasts sees it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from mixpick.models.settings import ForecastSettings, SamplingSettings

DECILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


class Forecaster(ABC):
    """A trained model. `mixpick.train` and `mixpick.load_forecaster` return one."""

    settings: ForecastSettings
    context: int
    """Only this many of the newest points are read."""
    name: str = "model"
    seed: int = 42
    """The seed of its forecasts, unless a call gives another."""
    identity: str = ""
    """Changes with its weights, its device and the code that forecasts."""
    reads_season: bool = False
    """Whether it must be told the season. Only baselines are."""
    season: int = 1

    @abstractmethod
    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        """The nine deciles, of shape (len(contexts), 9, horizon).

        Contexts are 1-d, oldest point first, and may hold NaN.
        """


class SamplingForecaster(Forecaster):
    """A model that draws paths, from which its quantiles follow."""

    settings: SamplingSettings

    @abstractmethod
    def sample(self, contexts: Sequence[np.ndarray], horizon: int, seed: int) -> np.ndarray:
        """Paths of shape (len(contexts), samples, horizon)."""

    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        paths = self.sample(contexts, horizon, self.seed if seed is None else seed)
        return quantiles(paths, DECILES)


def quantiles(paths: np.ndarray, levels: Sequence[float]) -> np.ndarray:
    """From (series, samples, horizon) to (series, levels, horizon).

    A quantile is one of the samples, as in GluonTS, and never an interpolation.

    >>> quantiles(np.array([[[3], [1], [2]]]), [0.1, 0.5]).tolist()
    [[[1], [2]]]
    """
    ordered = paths.transpose(0, 2, 1).copy()
    ordered.sort()
    return np.stack([ordered[..., round((paths.shape[1] - 1) * q)] for q in levels], axis=1)
