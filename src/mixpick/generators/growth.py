"""Growth: waves of adoption or infection, as new cases or as their running total."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.processes import modulate, poisson
from mixpick.generators.randomness import Rng, chance, log_uniform, normal, uniform, unit, variant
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
from mixpick.generators.signals import integrate

VERSION = 1
LOGISTIC, GOMPERTZ = range(2)
_REACH = 16  # In widths. Beyond it lies a ten-millionth of a wave.


class Ranges(FamilyRanges):
    """Waves follow one another, and each adds size × F((t − centre) / width) to a total. F is the
    logistic function, or Gompertz's exp(−exp(−x)), which rises fast and fades slowly. The total's
    increments get a weekly pattern and noise, and may be Poisson counts. Widths, spacings, sizes
    and correlation times are drawn log-uniformly.
    """

    width: Annotated[Range[float], within(0.5, 1e6)] = (3, 100)
    """The steps in which a logistic wave initially grows by a factor of e."""
    spacing: Annotated[Range[float], within(1, 1e6)] = (3, 20)
    """From one centre to the next, in widths. The first lies anywhere within one spacing."""
    curve: Weights = Field({"logistic": 1, "gompertz": 1})
    """F, drawn separately for each wave."""
    size: PositiveRange = (30, 1e6)
    """What a typical wave adds up to."""
    size_spread: Exponent = (0, 1.5)
    """The standard deviation of the logarithm of a wave's size."""
    weekly: Probability = 0.3
    """The chance that two steps in every seven report less."""
    weekly_factor: UnitRange = (0.3, 0.9)
    """What those two are multiplied by."""
    noise: Exponent = (0, 0.5)
    """The standard deviation of the logarithm of a factor on each increment."""
    noise_memory: PositiveRange = (0.2, 10)
    """The steps over which that factor is correlated."""
    counts: Probability = 0.6
    """The chance that each increment is a Poisson count of that mean."""
    cumulative: Probability = 0.6
    """The chance that the window is the running total, and not the increments."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    width, size = log_uniform(rng, ranges.width), log_uniform(rng, ranges.size)
    spread, y = uniform(rng, ranges.size_spread), np.zeros(length)
    centre = unit(rng) * min(length, width * log_uniform(rng, ranges.spacing))
    while centre < length + _REACH * width:
        wave_size = size * math.exp(spread * normal(rng))
        _add_wave(y, variant(rng, ranges.curve), centre, width, wave_size)
        centre += width * log_uniform(rng, ranges.spacing)
    if chance(rng, ranges.weekly):
        factor, start = uniform(rng, ranges.weekly_factor), int(7 * unit(rng))
        for t in range(length):
            y[t] *= factor if (start + t) % 7 >= 5 else 1.0
    modulate(rng, y, log_uniform(rng, ranges.noise_memory), uniform(rng, ranges.noise))
    if chance(rng, ranges.counts):
        for t in range(length):
            y[t] = poisson(rng, y[t])
    return integrate(y) if chance(rng, ranges.cumulative) else y


@compiled
def _add_wave(y: np.ndarray, curve: int, centre: float, width: float, size: float) -> None:
    first = max(0, int(centre - _REACH * width))
    fall, step = math.exp((centre - first + 1) / width), math.exp(-1 / width)
    before = 1 / (1 + fall) if curve == LOGISTIC else math.exp(-fall)
    for t in range(first, min(len(y), int(centre + _REACH * width))):
        fall *= step
        reached = 1 / (1 + fall) if curve == LOGISTIC else math.exp(-fall)
        y[t] += size * (reached - before)
        before = reached
