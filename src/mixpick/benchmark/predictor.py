"""A model or a baseline, as the scorer sees it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mixpick.benchmark.metrics import Forecast
from mixpick.benchmark.windows import Windows


@dataclass(frozen=True)
class Predictor:
    name: str
    forecast: Callable[[Windows], Iterator[Forecast]]
    """Yields a forecast for each of the windows' chunks."""
    settings: Mapping[str, Any]
    identity: str
    """Changes whenever the forecasts would: with weights, settings, seed or code."""
    context: int | None = None
    """How many of the newest points a forecast is made from, if not all."""
