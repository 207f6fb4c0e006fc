"""SarSim0: stable seasonal ARIMA processes, laid over one another and observed with noise."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.circulant import convolve
from mixpick.generators.jit import compiled
from mixpick.generators.processes import poisson
from mixpick.generators.randomness import (
    Rng,
    chance,
    gammas,
    integer,
    log_uniform,
    normal,
    normals,
    uniform,
    unit,
    variant,
)
from mixpick.generators.ranges import (
    Exponent,
    FamilyRanges,
    PositiveRange,
    Probability,
    Range,
    UnitRange,
    Weights,
    within,
)

VERSION = 1
NONE, POISSON, GAMMA, LOG_NORMAL = range(4)
Order = Annotated[Range[int], within(0, 20)]
Radius = Annotated[float, within(0, 0.999)]
_PAIRS = np.array([(24, 7), (7, 52), (0, 7), (0, 4), (0, 24), (0, 52)])
_BURN_IN = 200


class Ranges(FamilyRanges):
    """After SarSim0 (arXiv:2601.00970). Gaussian noise is filtered by an ARMA whose inverse roots
    are drawn inside the unit circle, in conjugate pairs, so it is always stable. It is then
    integrated fractionally, and once over its season. A second process may be a slow envelope, with
    one point for each cycle of the first. Last, the result is scaled to run from 0 to 1, and sets
    the rate of a noisy observation. The ranges follow a public reimplementation (kashif/sarsim0).
    """

    ar_order: Order = (0, 10)
    """p. Either it or P is set to zero, with equal chance."""
    ma_order: Order = (0, 3)
    """q."""
    seasonal_ar_order: Order = (0, 2)
    """P."""
    seasonal_ma_order: Order = (0, 2)
    """Q."""
    period: Annotated[Range[int], within(0, 1e6)] = (0, 52)
    """The season s of a single process. 0 is none."""
    radius: Radius = 0.9
    """The largest modulus of an inverse root. Moduli and angles are uniform."""
    seasonal_radius: Radius = 0.1
    """The same for the seasonal autoregression."""
    fraction: UnitRange = (0, 1)
    """d, the order of the fractional integration."""
    two_seasons: Probability = 0.5
    """The chance of an envelope."""
    pair: Weights = Field({"24_7": 1, "7_52": 1, "0_7": 1, "0_4": 1, "0_24": 1, "0_52": 1})
    """The seasons of the process and of its envelope."""
    multiplied: Probability = 0.5
    """The chance that the envelope e, scaled to ±1, multiplies by 1 + w e instead of adding."""
    depth: UnitRange = (0, 1)
    """w."""
    observation: Weights = Field({"none": 1, "poisson": 1, "gamma": 1, "log_normal": 1})
    """The distribution of the observations. Its mean is the rate, before any power."""
    peak_rate: PositiveRange = (0.1, 100)
    """The rate at the window's highest point, log-uniform."""
    gamma_shape: PositiveRange = (1, 50)
    """The shape of `gamma`, log-uniform."""
    gamma_power: Exponent = (0.5, 1.5)
    """The power to which a `gamma` draw is raised."""
    log_normal_sigma: Annotated[Range[float], within(1e-6, 4)] = (1, 3)
    """σ of `log_normal`, log-uniform."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    if chance(rng, ranges.two_seasons):
        pair = _PAIRS[variant(rng, ranges.pair)]
        y, stride = _sarima(rng, ranges, pair[0], length), max(pair[0], 1)
        envelope = _sarima(rng, ranges, pair[1], length // stride + 2)
        multiplied, depth = chance(rng, ranges.multiplied), uniform(rng, ranges.depth)
        if multiplied:
            _to_unit_range(envelope)
        for t in range(length):
            cycle, phase = divmod(t, stride)
            e = envelope[cycle] + (envelope[cycle + 1] - envelope[cycle]) * phase / stride
            y[t] = y[t] * (1 + depth * (2 * e - 1)) if multiplied else y[t] + e
    else:
        y = _sarima(rng, ranges, integer(rng, ranges.period), length)
    _observe(rng, ranges, y)
    return y


@compiled
def _sarima(rng: Rng, ranges: Ranges, period: int, length: int) -> np.ndarray:
    y = normals(rng, _BURN_IN + length, 1.0)
    _filter(rng, y, integer(rng, ranges.ma_order), ranges.radius, 1, False)
    if chance(rng, 0.5):
        _filter(rng, y, integer(rng, ranges.ar_order), ranges.radius, 1, True)
    elif period:
        order = integer(rng, ranges.seasonal_ar_order)
        _filter(rng, y, order, ranges.seasonal_radius, period, True)
    if period:
        _filter(rng, y, integer(rng, ranges.seasonal_ma_order), ranges.radius, period, False)
    fraction, weights = uniform(rng, ranges.fraction), np.ones(len(y))
    for lag in range(1, len(y)):
        weights[lag] = weights[lag - 1] * (lag - 1 + fraction) / lag
    y = convolve(y, weights)
    for t in range(period, len(y) if period else 0):
        y[t] += y[t - period]
    return y[_BURN_IN:]


@compiled
def _filter(rng: Rng, y: np.ndarray, order: int, radius: float, lag: int, feedback: bool) -> None:
    """Multiply by a random polynomial in B^lag, or with `feedback` divide, a factor at a time."""
    for left in range(order, 0, -2):
        modulus = radius * unit(rng)
        first, second = 2 * modulus * math.cos(math.tau * unit(rng)), -(modulus**2)
        if left == 1:
            first, second = math.copysign(modulus, first), 0.0
        # Running backwards reads the values from before this factor.
        for step in range(lag, len(y)):
            t = step if feedback else len(y) - 1 + lag - step
            past = first * y[t - lag] + (second * y[t - 2 * lag] if t >= 2 * lag else 0.0)
            y[t] += past if feedback else -past


@compiled
def _to_unit_range(y: np.ndarray) -> None:
    low = high = y[0]
    for value in y:
        low, high = min(low, value), max(high, value)
    for t in range(len(y)):
        y[t] = (y[t] - low) / (high - low)


@compiled
def _observe(rng: Rng, ranges: Ranges, y: np.ndarray) -> None:
    law, peak = variant(rng, ranges.observation), log_uniform(rng, ranges.peak_rate)
    if law != NONE:
        _to_unit_range(y)
    if law == POISSON:
        for t in range(len(y)):
            y[t] = poisson(rng, peak * y[t])
    elif law == GAMMA:
        shape, power = log_uniform(rng, ranges.gamma_shape), uniform(rng, ranges.gamma_power)
        factors = gammas(rng, len(y), shape)
        for t in range(len(y)):
            y[t] = (peak * y[t] * factors[t] / shape) ** power
    elif law == LOG_NORMAL:
        sigma = log_uniform(rng, ranges.log_normal_sigma)
        for t in range(len(y)):
            y[t] *= peak * math.exp(sigma * normal(rng) - sigma**2 / 2)
