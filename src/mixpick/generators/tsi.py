"""TSI: trend, seasonality and irregularity, combined in eight ways (Table 14 of the paper)."""

import math
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled, inlined
from mixpick.generators.randomness import Rng, integer_or, normals, uniform, unit, variant
from mixpick.generators.ranges import (
    FamilyRanges,
    PeriodRange,
    SignedRange,
    Spread,
    SpreadRange,
    UnitRange,
    Weights,
    within,
)
from mixpick.generators.signals import integrate, sine_wave, total

VERSION = 1
LINEAR, NONLINEAR, NO_TREND = range(3)
SINUSOIDAL, STEP, TRIANGULAR, IMPULSIVE, NO_SEASON = range(5)
FGN, FBM, WHITE = range(3)


class Ranges(FamilyRanges):
    """A trend T, a season S and an irregular part N combine by one of eight models: T + S + N, (T +
    S)(1 + N/10), (T + N)(1 + S/10), (S + N)(1 + T/10), T(1 + S/10) + N, T(1 + N/10) + S, S(1 +
    N/10) + T and T(1 + S/10)(1 + N/10). Under the defaults one window in 15 is all zero.
    """

    trend: Weights = Field({"linear": 1, "nonlinear": 1, "none": 1})
    """T is c t + d, that plus (a t + b) sin(2πt), or zero, for t from 0 to 1."""
    season: Weights = Field(
        {"sinusoidal": 1, "step": 1, "triangular": 1, "impulsive": 1, "none": 1}
    )
    """The shape of S."""
    irregularity: Weights = Field({"fgn": 1, "fbm": 1, "white": 1})
    """N is an AR(1) process, a random walk, or white noise."""
    model: Weights = Field({"1": 1, "2": 1, "3": 1, "4": 1, "5": 1, "6": 1, "7": 1, "8": 1})
    """How T, S and N combine, numbered in the order above."""
    trend_slope: SignedRange = (-2, 2)
    """c of the trend."""
    trend_offset: SignedRange = (-1, 1)
    """d of the trend."""
    trend_swing: SignedRange = (-1, 1)
    """a and b of a nonlinear trend."""
    period: PeriodRange | None = None
    """Of the season. Null means from 4 to max(7, length // 8) - 1."""
    amplitude: SpreadRange = (0.5, 2.0)
    """Of the season."""
    cycle_periods: Annotated[int, within(1, 2)] = 1
    """Step and triangular seasons repeat after this many periods."""
    fgn_hurst: UnitRange = (0.3, 0.7)
    """H, which serves as the AR(1) coefficient."""
    fgn_std: Spread = 0.1
    """Standard deviation of the AR(1) innovations."""
    fbm_scale: SpreadRange = (0.5, 0.9)
    """Standard deviation of the random walk over the window."""
    white_std: Spread = 0.2
    """Standard deviation of white noise."""

    released: ClassVar[dict[str, Any]] = {"cycle_periods": 2}


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    model = 1 + variant(rng, ranges.model)
    trend, season = _trend(rng, ranges, length), _season(rng, ranges, length)
    y = _irregularity(rng, ranges, length)
    for i in range(length):
        y[i] = _combine(model, trend[i], season[i], y[i])
    return y


@inlined
def _combine(model: int, t: float, s: float, n: float) -> float:
    if model == 1:
        return t + s + n
    if model == 2:
        return (t + s) * (1 + 0.1 * n)
    if model == 3:
        return (t + n) * (1 + 0.1 * s)
    if model == 4:
        return (s + n) * (1 + 0.1 * t)
    if model == 5:
        return t * (1 + 0.1 * s) + n
    if model == 6:
        return t * (1 + 0.1 * n) + s
    if model == 7:
        return s * (1 + 0.1 * n) + t
    return t * (1 + 0.1 * s) * (1 + 0.1 * n)


@compiled
def _trend(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    kind = variant(rng, ranges.trend)
    if kind == NO_TREND:
        return np.zeros(length)
    a, b = uniform(rng, ranges.trend_swing), uniform(rng, ranges.trend_swing)
    c, d = uniform(rng, ranges.trend_slope), uniform(rng, ranges.trend_offset)
    step = 1 / (length - 1)
    trend = sine_wave(length, 1.0, math.tau * step, 0.0) if kind == NONLINEAR else np.zeros(length)
    for i in range(length):
        trend[i] = (a * i * step + b) * trend[i] + c * i * step + d
    return trend


@compiled
def _season(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    kind = variant(rng, ranges.season)
    period = integer_or(rng, ranges.period, 4, max(7, length // 8) - 1)
    amplitude = uniform(rng, ranges.amplitude)
    if kind == SINUSOIDAL:
        return sine_wave(length, amplitude, math.tau / period, math.tau * unit(rng))
    season = np.zeros(length)
    if kind == IMPULSIVE:
        for centre in range(0, length, period):
            for i in range(max(centre - 1, 0), min(centre + 2, length)):
                season[i] += amplitude / 3
    elif kind != NO_SEASON:
        cycle = period * int(ranges.cycle_periods)
        for i in range(min(cycle, length)):
            q = i / cycle
            season[i] = amplitude * (1.0 * (q < 0.5) if kind == STEP else 1 - abs(2 * q - 1))
        for i in range(cycle, length):
            season[i] = season[i - cycle]
    return season


@compiled
def _irregularity(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    kind = variant(rng, ranges.irregularity)
    if kind == WHITE:
        return normals(rng, length, ranges.white_std)
    if kind == FGN:
        noise, hurst = normals(rng, length, ranges.fgn_std), uniform(rng, ranges.fgn_hurst)
        for i in range(1, length):
            noise[i] += hurst * noise[i - 1]
        return noise
    walk = integrate(normals(rng, length, 1.0))
    mean, variance = total(walk) / length, 0.0
    for i in range(length):
        variance += (walk[i] - mean) ** 2 / length
    scale = uniform(rng, ranges.fbm_scale) / math.sqrt(variance)
    for i in range(length):
        walk[i] *= scale
    return walk
