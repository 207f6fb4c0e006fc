"""ETS: error, trend and seasonality state-space models (Table 7 of the paper)."""

import math
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled, inlined
from mixpick.generators.randomness import Rng, log_uniform, normals, one_of, uniform, variant
from mixpick.generators.ranges import (
    Choices,
    FamilyRanges,
    PositiveRange,
    Range,
    SignedRange,
    Spread,
    UnitRange,
    Weights,
    within,
)
from mixpick.generators.signals import total

VERSION = 1
BURN_IN = 200
ADDITIVE, MULTIPLICATIVE, NO_SEASON = range(3)
NO_TREND, LINEAR, DAMPED = range(3)
ABSOLUTE, RELATIVE = range(2)
# Equation (4) has no limits, but without the release's a third of the windows explode.
MAX_TREND, MIN_LEVEL, MAX_LEVEL = 10.0, 0.01, 1e6
MIN_FACTOR, MAX_FACTOR = 0.1, 10.0


class Ranges(FamilyRanges):
    """Each point is a forecast from a level, a trend and a seasonal state, plus an error that then
    updates all three. The first 200 points are dropped. The trend stays within ±10, the level
    within ±10⁶, and a multiplicative season between 0.1 and 10.
    """

    error: Weights = Field({"additive": 1, "multiplicative": 1})
    """The type of error."""
    trend: Weights = Field({"none": 1, "additive": 1, "damped": 1})
    """The type of trend."""
    season: Weights = Field({"additive": 1, "multiplicative": 1, "none": 1})
    """The type of seasonality."""
    period: Annotated[Choices[int], within(2, 16_384)] = (4, 7, 12, 24, 52)
    """m, the length of a season."""
    alpha: UnitRange = (0.01, 0.3)
    """Smoothing of the level."""
    beta: UnitRange = (0.001, 0.1)
    """Smoothing of the trend."""
    gamma: UnitRange = (0.001, 0.15)
    """Smoothing of the season."""
    phi: UnitRange = (0.8, 0.98)
    """Damping of a damped trend."""
    multiplicative_sigma: UnitRange = (0.005, 0.05)
    """Standard deviation of a multiplicative error."""
    additive_sigma: PositiveRange = (0.01, 0.3)
    """Standard deviation of an additive error, log-uniform."""
    additive_noise: Literal["absolute", "relative"] = "absolute"
    """`relative` multiplies an additive error by the size of the level."""
    initial_level: SignedRange = (10, 50)
    """The level before the burn-in."""
    initial_trend: Annotated[Range[float], within(-MAX_TREND, MAX_TREND)] = (-0.1, 0.1)
    """The trend before the burn-in."""
    initial_season_std: Spread = 0.05
    """Spread of the additive seasonal states, as a share of the level. They are then centred."""
    initial_season_factor: Annotated[Range[float], within(MIN_FACTOR, MAX_FACTOR)] = (0.85, 1.15)
    """The multiplicative seasonal states, which are then scaled to a mean of 1."""

    released: ClassVar[dict[str, Any]] = {"additive_noise": "relative"}


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    error_type, trend_type = variant(rng, ranges.error), variant(rng, ranges.trend)
    season_type = variant(rng, ranges.season)
    alpha, gamma = uniform(rng, ranges.alpha), uniform(rng, ranges.gamma)
    beta = uniform(rng, ranges.beta) if trend_type != NO_TREND else 0.0
    phi = uniform(rng, ranges.phi) if trend_type == DAMPED else 1.0
    if error_type == MULTIPLICATIVE:
        sigma = uniform(rng, ranges.multiplicative_sigma)
    else:
        sigma = log_uniform(rng, ranges.additive_sigma)
    level = uniform(rng, ranges.initial_level)
    trend = uniform(rng, ranges.initial_trend) if trend_type != NO_TREND else 0.0
    seasons = _initial_seasons(rng, ranges, season_type, level)
    relative = ranges.additive_noise == RELATIVE

    y = normals(rng, BURN_IN + length, sigma)
    slot = 0
    for t in range(len(y)):
        base, season = level + phi * trend, seasons[slot]
        forecast = base * season if season_type == MULTIPLICATIVE else base + season
        error = y[t]
        if error_type == MULTIPLICATIVE:
            error *= forecast
        elif relative:
            error *= abs(level)
        y[t] = forecast + error

        gain = alpha / season if season_type == MULTIPLICATIVE else alpha
        new_level = _clamp(base + gain * error, -MAX_LEVEL, MAX_LEVEL)
        if error_type == MULTIPLICATIVE and abs(new_level) < MIN_LEVEL:
            new_level = math.copysign(MIN_LEVEL, new_level)
        trend = _clamp(phi * trend + beta * (new_level - level), -MAX_TREND, MAX_TREND)
        if season_type == ADDITIVE:
            seasons[slot] = season + gamma * error
        elif season_type == MULTIPLICATIVE:
            size = max(abs(level + phi * trend), 1e-10)
            seasons[slot] = _clamp(season + gamma * error / size, MIN_FACTOR, MAX_FACTOR)
        level = new_level
        slot = slot + 1 if slot + 1 < len(seasons) else 0
    return y[BURN_IN:]


@compiled
def _initial_seasons(rng: Rng, ranges: Ranges, season_type: int, level: float) -> np.ndarray:
    period = 1 if season_type == NO_SEASON else int(one_of(rng, ranges.period))
    seasons = normals(rng, period, ranges.initial_season_std * level)
    if season_type == MULTIPLICATIVE:
        for slot in range(period):
            seasons[slot] = uniform(rng, ranges.initial_season_factor)
    mean = total(seasons) / period  # Centring makes the one state of NO_SEASON zero.
    for slot in range(period):
        state = seasons[slot]
        seasons[slot] = state / mean if season_type == MULTIPLICATIVE else state - mean
    return seasons


@inlined
def _clamp(value: float, lowest: float, highest: float) -> float:
    return min(max(value, lowest), highest)
