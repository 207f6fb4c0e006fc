"""Compound: a quantity that grows by percentages, with a season and noise in proportion to it."""

from typing import Annotated

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.generators.processes import profile, quick_exp, repeated, wander
from mixpick.generators.randomness import Rng, chance, log_uniform, one_of, uniform
from mixpick.generators.ranges import (
    Choices,
    Exponent,
    FamilyRanges,
    Period,
    PositiveRange,
    Probability,
    Rate,
    within,
)
from mixpick.generators.signals import add, integrate

VERSION = 1


class Ranges(FamilyRanges):
    """Sales, prices and visitors by the month, quarter or year. The logarithm of a window is a
    level, a season and noise. The level is the running sum of a steady growth rate, a slowly
    changing rate and shocks. Sizes and correlation times are drawn log-uniformly. Models that are
    trained without this family lag behind trends, and underestimate short seasons on top of a
    trend.
    """

    rate: Rate = (0.001, 0.03)
    """The steady growth in a step."""
    shrinking: Probability = 0.2
    """The chance that it is negative."""
    rate_spread: Rate = (0.0005, 0.015)
    """The standard deviation of the changing rate."""
    rate_memory: PositiveRange = (3, 100)
    """The steps over which that is correlated."""
    shock: Rate = (0.002, 0.05)
    """The standard deviation of the level's shocks."""
    heavy_tails: Probability = 0.5
    """The chance that the shocks are Student-t(3), and likewise the noise."""
    widest: Annotated[float, within(0, 60)] = 12.0
    """If the log level moves farther than this from its start, it is rescaled to this range."""
    season: Probability = 0.75
    """The chance of a season."""
    period: Choices[Period] = (4, 4, 4, 7, 12, 12, 12, 12, 52)
    """Its period."""
    season_size: Rate = (0.03, 0.6)
    """Its standard deviation."""
    harmonic_decay: Exponent = (0, 1.5)
    """The size of harmonic k is k to the minus this."""
    season_drift: Exponent = (0, 0.5)
    """The standard deviation of the changing weight of a second seasonal profile."""
    season_memory: PositiveRange = (5, 50)
    """That weight's correlation time, in cycles."""
    noise: Rate = (0.003, 0.15)
    """The standard deviation of the noise."""
    noise_memory: PositiveRange = (0.2, 3)
    """The steps over which that is correlated."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    y = _level(rng, ranges, length)
    if chance(rng, ranges.season):
        period, decay = int(one_of(rng, ranges.period)), uniform(rng, ranges.harmonic_decay)
        first = repeated(profile(rng, period, decay), 0, length)
        second = repeated(profile(rng, period, decay), 0, length)
        size = log_uniform(rng, ranges.season_size)
        memory = period * log_uniform(rng, ranges.season_memory)
        share = wander(rng, length, memory, uniform(rng, ranges.season_drift), False)
        for t in range(length):
            y[t] += size * (first[t] + share[t] * second[t])
    memory, size = log_uniform(rng, ranges.noise_memory), log_uniform(rng, ranges.noise)
    add(y, wander(rng, length, memory, size, chance(rng, ranges.heavy_tails)))
    for t in range(length):
        y[t] = quick_exp(min(y[t], ranges.widest + 10))  # Heavy tails must not leave float32.
    return y


@compiled
def _level(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    rate = log_uniform(rng, ranges.rate) * (1 - 2 * chance(rng, ranges.shrinking))
    memory, spread = log_uniform(rng, ranges.rate_memory), log_uniform(rng, ranges.rate_spread)
    steps = wander(rng, length, memory, spread, False)
    shock = log_uniform(rng, ranges.shock)
    add(steps, wander(rng, length, 1e-3, shock, chance(rng, ranges.heavy_tails)))
    for t in range(length):
        steps[t] += rate
    level, farthest = integrate(steps), ranges.widest
    for t in range(length):
        farthest = max(farthest, abs(level[t]))
    for t in range(length if farthest > ranges.widest else 0):
        level[t] *= ranges.widest / farthest
    return level
