"""A user's function as a forecaster."""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any

import numpy as np

from mixpick.errors import MixpickError
from mixpick.models.forecaster import DECILES, Forecaster
from mixpick.models.settings import Context, ForecastSettings
from mixpick.plugins import load

VERSION = 1


class FunctionSettings(ForecastSettings):
    context: Context = 16_384
    """The most points of each series that the function is given."""


class OwnFunction(Forecaster):
    """`function(contexts, horizon)`, which also gets `season` and `seed` if it names them."""

    settings: FunctionSettings

    def __init__(self, reference: str, settings: Mapping[str, Any], device: str) -> None:
        self.settings = FunctionSettings.parse(settings)
        self.context, found = self.settings.context, load(reference)
        found = found() if isinstance(found, type) else found
        self._function = getattr(found, "predict", found)
        try:
            arguments = signature(self._function)
            self._named = [name for name in ("season", "seed") if name in arguments.parameters]
            arguments.bind("contexts", "horizon", **dict.fromkeys(self._named))
        except TypeError as error:
            raise MixpickError(
                f"{reference} must be a function of (contexts, horizon), and may also take season "
                f"and seed: {error}"
            ) from None
        self.reads_season = "season" in self._named

    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        known = {"season": self.season, "seed": self.seed if seed is None else seed}
        copies = [np.array(context[-self.context :], float) for context in contexts]
        given = self._function(copies, horizon, **{x: known[x] for x in self._named})
        shape = len(contexts), len(DECILES), horizon
        try:
            values = np.asarray(given, float)
        except (TypeError, ValueError) as error:
            raise MixpickError(f"{self.name} must return an array of numbers: {error}") from None
        if values.shape == shape[::2]:
            return np.repeat(values[:, None], len(DECILES), axis=1)
        if values.shape != shape:
            raise MixpickError(
                f"{self.name} must return deciles of shape (series, 9, horizon) = {shape}, or "
                f"point forecasts of shape {shape[::2]}, but returned {values.shape}"
            )
        return np.sort(values, axis=1)
