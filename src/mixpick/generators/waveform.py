"""Waveform: sums of sawtooth, square and triangle waves (Table 15 of the paper)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import Rng, chance, integer, normals, uniform, unit, variant
from mixpick.generators.ranges import (
    FamilyRanges,
    Probability,
    Range,
    SignedRange,
    SpreadRange,
    UnitRange,
    Weights,
    within,
)
from mixpick.generators.signals import add, sine_wave

VERSION = 1
SAWTOOTH, SQUARE, TRIANGLE = range(3)


class Ranges(FamilyRanges):
    """The waves are summed. The sum may then be modulated, and get noise and a trend, in that
    order.
    """

    waves: Annotated[Range[int], within(1, 100)] = (1, 3)
    """How many waves are summed."""
    shape: Weights = Field({"sawtooth": 1, "square": 1, "triangle": 1})
    """Of each wave."""
    amplitude: SpreadRange = (0.3, 3.0)
    """Of each wave."""
    cycles: SpreadRange = (1, 50)
    """A wave's cycles in a window. Its phase is uniform."""
    duty_cycle: UnitRange = (0.2, 0.8)
    """The share of its cycle for which a square wave is high."""
    rising: Probability = 0.5
    """Chance that a sawtooth rises rather than falls."""
    with_modulation: Probability = 0.3
    """Chance that the sum is multiplied by 1 + sin(2π f t) / 2."""
    modulation_cycles: SpreadRange = (0.5, 5.0)
    """f, in cycles a window."""
    with_noise: Probability = 0.7
    """Chance of Gaussian noise."""
    noise_std: SpreadRange = (0.01, 0.3)
    """Its standard deviation."""
    with_trend: Probability = 0.3
    """Chance of a linear trend."""
    trend_slope: SignedRange = (-2, 2)
    """Its rise over the window."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    y = np.zeros(length)
    for _ in range(integer(rng, ranges.waves)):
        _add_wave(rng, ranges, y)
    if chance(rng, ranges.with_modulation):
        cycles = uniform(rng, ranges.modulation_cycles)
        envelope = sine_wave(length, 0.5, math.tau * cycles / length, 0.0)
        for i in range(length):
            y[i] *= 1 + envelope[i]
    if chance(rng, ranges.with_noise):
        add(y, normals(rng, length, uniform(rng, ranges.noise_std)))
    if chance(rng, ranges.with_trend):
        rise = uniform(rng, ranges.trend_slope) / length
        for i in range(length):
            y[i] += rise * i
    return y


@compiled
def _add_wave(rng: Rng, ranges: Ranges, y: np.ndarray) -> None:
    shape, amplitude = variant(rng, ranges.shape), uniform(rng, ranges.amplitude)
    step, phase = uniform(rng, ranges.cycles) / len(y), unit(rng)
    duty, direction = uniform(rng, ranges.duty_cycle), 1 if chance(rng, ranges.rising) else -1
    for i in range(len(y)):
        turns = step * i + phase
        q = turns - np.floor(turns)
        if shape == SAWTOOTH:
            y[i] += amplitude * direction * (2 * q - 1)
        elif shape == SQUARE:
            y[i] += amplitude if q < duty else -amplitude
        else:
            y[i] += amplitude * (1 - 2 * abs(2 * q - 1))
