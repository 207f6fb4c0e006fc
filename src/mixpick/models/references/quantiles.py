"""Seasonal empirical quantiles: the deciles of recent values at the same point of the season."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from mixpick.models.forecaster import DECILES, Forecaster
from mixpick.models.settings import ForecastSettings

VERSION = 1
_FEWEST_POINTS = 28


class QuantileSettings(ForecastSettings):
    cycles: int = Field(8, ge=1, le=1000)
    """How many of the newest seasons are read."""


class SeasonalQuantiles(Forecaster):
    settings: QuantileSettings
    reads_season = True

    def __init__(self, name: str, settings: Mapping[str, Any], device: str) -> None:
        self.settings = QuantileSettings.parse(settings)

    @property
    def context(self) -> int:  # type: ignore[override]
        return self.season * max(self.settings.cycles, -(-_FEWEST_POINTS // self.season))

    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        rows = np.full((len(contexts), self.context), np.nan)
        for row, context in zip(rows, contexts, strict=True):
            kept = context[-self.context :]
            row[len(row) - len(kept) :] = np.where(np.isfinite(kept), kept, np.nan)
        by_phase = _deciles(rows.reshape(len(rows), -1, self.season))
        overall = np.nan_to_num(_deciles(rows[..., None]))
        deciles = np.where(np.isnan(by_phase), overall, by_phase)
        return deciles[..., np.arange(horizon) % self.season]


def _deciles(values: np.ndarray) -> np.ndarray:
    """Along the second of three axes. `np.nanquantile` gives the same, but loops in Python."""
    ordered, counts = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1, keepdims=True)
    places = np.array(DECILES)[:, None] * np.maximum(counts - 1, 0)
    low, high = (np.take_along_axis(ordered, f(places).astype(int), 1) for f in (np.floor, np.ceil))
    return low + (places % 1) * (high - low)
