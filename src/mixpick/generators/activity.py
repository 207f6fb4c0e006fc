"""Activity: traffic, calls or load, with rush hours, quiet nights and weekends."""

import math
from typing import Annotated

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.generators.processes import modulate, poisson, quick_exp
from mixpick.generators.randomness import (
    Rng,
    below,
    chance,
    integer,
    log_uniform,
    normal,
    one_of,
    unit,
)
from mixpick.generators.ranges import (
    Choices,
    FamilyRanges,
    Period,
    PositiveRange,
    Probability,
    Range,
    within,
)
from mixpick.generators.signals import sine_wave

VERSION = 1
LogSpread = Annotated[Range[float], within(1e-6, 4)]


class Ranges(FamilyRanges):
    """A day's profile is a base load plus a few peaks. It repeats daily, multiplied by a slowly
    changing level and by noise. Days off have a profile of their own. Sizes, widths, correlation
    times and the mean count are drawn log-uniformly. Models that are trained without this family
    blur long seasons that are sharp and nearly free of noise.
    """

    calendar: Probability = 0.8
    """The chance that the steps in a day are one of `calendar_period`."""
    calendar_period: Choices[Period] = (24, 24, 24, 24, 48, 48, 96, 96, 144, 288)
    """Steps in a day at common sampling rates."""
    other_period: Range[Period] = (8, 360)
    """Any other period: log-uniform, and rounded."""
    peaks: Annotated[Range[int], within(1, 24)] = (1, 4)
    """The peaks in a day. Each is a von Mises curve at a random hour, of height 0.3 to 1."""
    peak_width: Annotated[Range[float], within(0.002, 1)] = (0.03, 0.2)
    """A peak's standard deviation, in days."""
    base: PositiveRange = (0.01, 3)
    """The base load."""
    roughness: LogSpread = (0.003, 0.3)
    """The standard deviation of the logarithm of a fixed factor for each step of the day."""
    closing: Probability = 0.25
    """The chance that nothing happens for a part of each day, from 0.1 to 0.5 of it."""
    weekends: Probability = 0.6
    """The chance that two days in every seven are off."""
    holidays: Probability = 0.02
    """In a window with weekends, the chance that any other day is off."""
    day_off_factor: PositiveRange = (0.3, 1.1)
    """The height of a day off. Its profile is the usual one, blended with another at random."""
    level_spread: LogSpread = (0.02, 0.4)
    """The standard deviation of the logarithm of the level."""
    level_memory: PositiveRange = (0.3, 30)
    """The level's correlation time, in days."""
    noise: LogSpread = (0.005, 0.3)
    """The standard deviation of the logarithm of the noise."""
    noise_memory: PositiveRange = (0.2, 8)
    """The steps over which that is correlated."""
    counts: Probability = 0.3
    """The chance that each value is a Poisson count."""
    count_scale: PositiveRange = (3, 1000)
    """The mean count where the profile is one."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    if chance(rng, ranges.calendar):
        period = int(one_of(rng, ranges.calendar_period))
    else:
        period = int(log_uniform(rng, ranges.other_period) + 0.5)
    base = log_uniform(rng, ranges.base)
    usual, off = _peaks(rng, ranges, period, base), _peaks(rng, ranges, period, base)
    blend, factor = unit(rng) ** 2, log_uniform(rng, ranges.day_off_factor)
    roughness = log_uniform(rng, ranges.roughness)
    closed = period * (0.1 + 0.4 * unit(rng)) * chance(rng, ranges.closing)
    for t in range(period):
        fixed = math.exp(roughness * normal(rng)) * (t >= closed)
        off[t] = fixed * factor * (usual[t] + blend * (off[t] - usual[t]))
        usual[t] *= fixed
    y, weekends, start = np.empty(length), chance(rng, ranges.weekends), below(rng, 7 * period)
    for day in range(start // period, (start + length - 1) // period + 1):
        is_off = weekends and (day % 7 >= 5 or chance(rng, ranges.holidays))
        today, first = off if is_off else usual, day * period - start
        for t in range(max(first, 0), min(first + period, length)):
            y[t] = today[t - first]
    memory = period * log_uniform(rng, ranges.level_memory)
    modulate(rng, y, memory, log_uniform(rng, ranges.level_spread))
    modulate(rng, y, log_uniform(rng, ranges.noise_memory), log_uniform(rng, ranges.noise))
    if chance(rng, ranges.counts):
        scale = log_uniform(rng, ranges.count_scale)
        for t in range(length):
            y[t] = poisson(rng, scale * y[t])
    return y


@compiled
def _peaks(rng: Rng, ranges: Ranges, period: int, base: float) -> np.ndarray:
    day = np.full(period, base)
    for _ in range(integer(rng, ranges.peaks)):
        hour, height = unit(rng), 0.3 + 0.7 * unit(rng)
        sharpness = (math.tau * log_uniform(rng, ranges.peak_width)) ** -2
        cosines = sine_wave(period, 1.0, math.tau / period, math.tau * (0.25 - hour))
        for t in range(period):
            day[t] += height * quick_exp(sharpness * (cosines[t] - 1))
    return day
