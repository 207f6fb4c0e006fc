"""Pulses: a flat baseline with events that recur, as from a scheduled job or a machine's cycle."""

from typing import Annotated

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    below,
    chance,
    integer,
    log_uniform,
    normal,
    normals,
    symmetric,
    uniform,
    unit,
)
from mixpick.generators.ranges import (
    FamilyRanges,
    PositiveRange,
    Probability,
    Range,
    Rate,
    SpreadRange,
    UnitRange,
    within,
)

VERSION = 1
_HEIGHT_MEMORY = 0.7


class Ranges(FamilyRanges):
    """Trains of trapezoids or single impulses are added to white noise, after the spikes of
    TempoPFN (arXiv:2510.25502) and the pulse trains of Reverso. A train's pulses have a height of
    about one, and all point the same way. Periods, widths, rates and the noise are log-uniform.
    """

    trains: Annotated[Range[int], within(1, 16)] = (1, 2)
    """How many trains are added."""
    period: Annotated[Range[float], within(2, 1e6)] = (4, 300)
    """From one pulse to the next, rounded."""
    impulses: Probability = 0.3
    """The chance that a train's pulses last a single step."""
    duty: Annotated[Range[float], within(1e-6, 1)] = (0.05, 0.8)
    """Otherwise, a pulse's share of the period."""
    ramp: UnitRange = (0, 1)
    """The share of a pulse that rises or falls: 0 is a box, and 1 a triangle."""
    downward: Probability = 0.25
    """The chance that a train points down."""
    height_spread: SpreadRange = (0, 0.3)
    """The standard deviation of the heights, which are correlated from one pulse to the next."""
    irregular: Probability = 0.2
    """The chance that pulses come early or late."""
    jitter: UnitRange = (0, 0.3)
    """By up to this share of the period."""
    strays: Probability = 0.2
    """The chance of further impulses, of height one, at random."""
    stray_rate: Rate = (0.001, 0.02)
    """The chance of one at each step."""
    noise: PositiveRange = (0.003, 0.3)
    """The noise's standard deviation."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    y = normals(rng, length, log_uniform(rng, ranges.noise))
    for _ in range(integer(rng, ranges.trains)):
        _add_train(rng, ranges, y)
    if chance(rng, ranges.strays):
        rate = log_uniform(rng, ranges.stray_rate)
        for t in range(length):
            y[t] += unit(rng) < rate
    return y


@compiled
def _add_train(rng: Rng, ranges: Ranges, y: np.ndarray) -> None:
    period = int(log_uniform(rng, ranges.period) + 0.5)
    width = max(1, int(period * log_uniform(rng, ranges.duty) + 0.5))
    if chance(rng, ranges.impulses):
        width = 1
    ramp = uniform(rng, ranges.ramp) * width / 2
    sign, spread = 1 - 2 * chance(rng, ranges.downward), uniform(rng, ranges.height_spread)
    jitter = period * uniform(rng, ranges.jitter) * chance(rng, ranges.irregular)
    deviation = normal(rng)
    for due in range(below(rng, period) - period, len(y), period):
        start, height = due + int(symmetric(rng, jitter)), sign * (1 + spread * deviation)
        for t in range(max(start, 0), min(start + width, len(y))):
            from_edge = min(t - start, start + width - 1 - t) + 0.5
            y[t] += height * (from_edge / ramp if from_edge < ramp else 1.0)
        deviation = _HEIGHT_MEMORY * deviation + (1 - _HEIGHT_MEMORY**2) ** 0.5 * normal(rng)
