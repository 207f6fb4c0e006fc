"""Structural: a wandering level, a season with sharp features, and noise, all in one series."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.processes import (
    modulate,
    poisson,
    profile,
    quick_exp,
    repeated,
    standardise,
    wander,
)
from mixpick.generators.randomness import (
    Rng,
    below,
    chance,
    gammas,
    log_uniform,
    normal,
    one_of,
    uniform,
    unit,
    variant,
)
from mixpick.generators.ranges import (
    Choices,
    Exponent,
    FamilyRanges,
    Period,
    PeriodRange,
    PositiveRange,
    Probability,
    Range,
    Rate,
    Spread,
    UnitRange,
    Weights,
    within,
)
from mixpick.generators.signals import add, integrate

VERSION = 1
PLAIN, EXPONENTIAL, FLOORED, COUNTS = range(4)


class Ranges(FamilyRanges):
    """A window is the sum of a level and noise. It may also have a trend, level shifts, a season
    and spikes. The sum is standardised to z, and then observed in one of four ways. OU(m) is a
    stationary AR(1) process of unit variance, whose autocorrelation at lag k is exp(−k/m). Sizes,
    memories, rates and the counts' mean and shape are log-uniform. This family is not in the paper.
    """

    level_memory: PositiveRange = (5, 3000)
    """m of the level, an OU(m)."""
    level_size: PositiveRange = (0.05, 3)
    """The level's standard deviation."""
    heavy_tails: Probability = 0.4
    """The chance of Student-t(3) shocks, drawn separately for the level and the noise."""
    trend: Probability = 0.3
    """The chance of a trend: the running sum of a slope, which is OU(m) plus one normal draw."""
    trend_memory: PositiveRange = (10, 1000)
    """m of the slope."""
    trend_size: PositiveRange = (0.0003, 0.1)
    """What the slope is multiplied by."""
    shifts: Probability = 0.2
    """The chance of level shifts, which are standard normal."""
    shift_rate: Rate = (0.001, 0.01)
    """The chance of a shift at each step."""
    season: Probability = 0.75
    """The chance of a season: a profile of unit variance, with Gaussian harmonics."""
    calendar: Probability = 0.8
    """The chance that its period is one of `calendar_period`."""
    calendar_period: Choices[Period] = (4, 7, 7, 12, 12, 24, 24, 24, 48, 52, 96, 144, 288, 360)
    """Common daily, weekly and yearly periods."""
    other_period: Range[Period] = (3, 400)
    """Any other period: log-uniform, and rounded."""
    harmonic_decay: Exponent = (0.5, 2.5)
    """The size of harmonic k is k to the minus this."""
    shape_drift: Probability = 0.4
    """The chance that a second profile is added, times half an OU(m)."""
    shape_memory: PositiveRange = (2, 30)
    """That m, in cycles."""
    size_drift: Probability = 0.5
    """The chance that the season is multiplied by the exponential of an OU(m)."""
    size_memory: PositiveRange = (0.5, 20)
    """That m, in cycles."""
    size_spread: Annotated[Range[float], within(1e-6, 4)] = (0.05, 0.5)
    """The standard deviation of that exponent."""
    weekends: Probability = 0.5
    """The chance that two cycles in every seven are flatter, if the period is a `day`."""
    day: PeriodRange = (24, 144)
    """The periods that can have weekends."""
    weekend_factor: UnitRange = (0, 0.9)
    """What is left of the profile, above its minimum, at weekends."""
    noise_memory: PositiveRange = (0.2, 10)
    """m of the noise, an OU(m)."""
    noise_size: PositiveRange = (0.01, 1.5)
    """The noise's standard deviation."""
    volatility: Probability = 0.3
    """The chance that the noise is multiplied by the exponential of an OU(m)."""
    volatility_memory: PositiveRange = (10, 300)
    """That m."""
    volatility_spread: Annotated[float, within(0, 4)] = 0.6
    """The standard deviation of that exponent."""
    spikes: Probability = 0.15
    """The chance of upward spikes."""
    spike_rate: Rate = (0.002, 0.05)
    """The chance of a spike at each step."""
    spike_size: Spread = 3.0
    """The mean of their heights, which are exponential."""
    spike_decay: UnitRange = (0, 0.95)
    """The share of a spike that is left after each step."""
    observation: Weights = Field(
        {"plain": 0.55, "exponential": 0.2, "floored": 0.1, "counts": 0.15}
    )
    """z itself, exp(c z), the excess of z over a floor, or negative binomial counts."""
    exponent: Exponent = (0.2, 1.2)
    """c of `exponential`."""
    floor_quantile: UnitRange = (0.1, 0.7)
    """The share of a `floored` window that is zero."""
    count_mean: PositiveRange = (0.1, 50)
    """The counts' mean is this times exp(c z)."""
    count_exponent: Exponent = (0.2, 1)
    """c of `counts`."""
    count_shape: PositiveRange = (0.5, 50)
    """The counts' variance is their mean, plus its square over this."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    memory, size = log_uniform(rng, ranges.level_memory), log_uniform(rng, ranges.level_size)
    y = wander(rng, length, memory, size, chance(rng, ranges.heavy_tails))
    if chance(rng, ranges.trend):
        add(y, _trend(rng, ranges, length))
    if chance(rng, ranges.shifts):
        add(y, _shifts(rng, ranges, length))
    if chance(rng, ranges.season):
        add(y, _season(rng, ranges, length))
    add(y, _noise(rng, ranges, length))
    if chance(rng, ranges.spikes):
        add(y, _spikes(rng, ranges, length))
    standardise(y)
    _observe(rng, ranges, y)
    return y


@compiled
def _trend(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    size = log_uniform(rng, ranges.trend_size)
    slopes = wander(rng, length, log_uniform(rng, ranges.trend_memory), size, False)
    drift = size * normal(rng)
    for t in range(length):
        slopes[t] += drift
    return integrate(slopes)


@compiled
def _shifts(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    rate, jumps = log_uniform(rng, ranges.shift_rate), np.empty(length)
    for t in range(length):
        jumps[t] = normal(rng) if unit(rng) < rate else 0.0
    return integrate(jumps)


@compiled
def _spikes(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    rate, decay = log_uniform(rng, ranges.spike_rate), uniform(rng, ranges.spike_decay)
    values, height = np.empty(length), 0.0
    for t in range(length):
        height *= decay
        if unit(rng) < rate:
            height -= ranges.spike_size * math.log(1 - unit(rng))
        values[t] = height
    return values


@compiled
def _noise(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    memory, size = log_uniform(rng, ranges.noise_memory), log_uniform(rng, ranges.noise_size)
    noise = wander(rng, length, memory, size, chance(rng, ranges.heavy_tails))
    if chance(rng, ranges.volatility):
        modulate(rng, noise, log_uniform(rng, ranges.volatility_memory), ranges.volatility_spread)
    return noise


@compiled
def _season(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    if chance(rng, ranges.calendar):
        period = int(one_of(rng, ranges.calendar_period))
    else:
        period = int(log_uniform(rng, ranges.other_period) + 0.5)
    decay = uniform(rng, ranges.harmonic_decay)
    shape, lowest = profile(rng, period, decay), 0.0
    for t in range(period):
        lowest = min(lowest, shape[t])
    weekend = 1.0
    if ranges.day[0] <= period <= ranges.day[1] and chance(rng, ranges.weekends):
        weekend = uniform(rng, ranges.weekend_factor)
    start, week = below(rng, 7 * period), repeated(shape, 0, 7 * period)
    for t in range(5 * period, 7 * period):
        week[t] = lowest + (week[t] - lowest) * weekend
    season = repeated(week, start, length)
    if chance(rng, ranges.shape_drift):
        second = repeated(profile(rng, period, decay), start, length)
        share = wander(rng, length, period * log_uniform(rng, ranges.shape_memory), 0.5, False)
        for t in range(length):
            season[t] += share[t] * second[t]
    if chance(rng, ranges.size_drift):
        memory = period * log_uniform(rng, ranges.size_memory)
        modulate(rng, season, memory, log_uniform(rng, ranges.size_spread))
    return season


@compiled
def _observe(rng: Rng, ranges: Ranges, z: np.ndarray) -> None:
    kind = variant(rng, ranges.observation)
    if kind == EXPONENTIAL:
        exponent = uniform(rng, ranges.exponent)
        for t in range(len(z)):
            z[t] = quick_exp(exponent * z[t])
    elif kind == FLOORED:
        floor = _quantile(z, uniform(rng, ranges.floor_quantile))
        for t in range(len(z)):
            z[t] = max(z[t] - floor, 0.0)
    elif kind == COUNTS:
        mean, shape = log_uniform(rng, ranges.count_mean), log_uniform(rng, ranges.count_shape)
        exponent, factors = uniform(rng, ranges.count_exponent), gammas(rng, len(z), shape)
        for t in range(len(z)):
            z[t] = mean * quick_exp(exponent * z[t]) * factors[t] / shape
        for t in range(len(z)):
            z[t] = poisson(rng, z[t])


@compiled
def _quantile(z: np.ndarray, share: float) -> float:
    """By bisection, which compiles and runs quicker than a sort. `z` is standardised."""
    low, high = -math.sqrt(len(z)), math.sqrt(len(z))
    for _ in range(32):
        middle, under = (low + high) / 2, 0
        for t in range(len(z)):
            under += z[t] <= middle
        low, high = (middle, high) if under < share * len(z) else (low, middle)
    return high
