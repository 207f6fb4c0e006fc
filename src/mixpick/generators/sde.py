"""SDE: an Ornstein-Uhlenbeck process that switches between regimes (Table 11 of the paper)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import Rng, below, chance, gammas, normals, uniform, variant
from mixpick.generators.ranges import (
    FamilyRanges,
    PositiveRange,
    Range,
    SignedRange,
    SpreadRange,
    Weights,
    within,
)
from mixpick.generators.signals import integrate

VERSION = 1


class Ranges(FamilyRanges):
    """A Markov chain picks the regime at each point, and the value then takes that regime's exact
    Ornstein-Uhlenbeck step over unit time. The first value is stationary for a random regime.
    """

    regimes: Weights = Field({"1": 0, "2": 0.5, "3": 0.3, "4": 0.2})
    """K, the number of regimes."""
    base_mean: SignedRange = (-3, 3)
    """The mean of the first regime."""
    mean_offset: SpreadRange = (1, 4)
    """How far each further mean lies above or below the one before."""
    theta: PositiveRange = (0.05, 5.0)
    """A regime's rate of mean reversion."""
    sigma: SpreadRange = (0.05, 2.0)
    """A regime's scale of noise."""
    concentration: Annotated[Range[float], within(0.1, 1e9)] = (15, 50)
    """Dirichlet weight of staying in a regime, against 1 for each move to another."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    regimes = 1 + variant(rng, ranges.regimes)
    means, decays, stds, step_stds = (
        np.empty(regimes),
        np.empty(regimes),
        np.empty(regimes),
        np.empty(regimes),
    )
    mean = uniform(rng, ranges.base_mean)
    for k in range(regimes):
        theta, sigma = uniform(rng, ranges.theta), uniform(rng, ranges.sigma)
        means[k], decays[k], stds[k] = mean, math.exp(-theta), sigma / math.sqrt(2 * theta)
        step_stds[k] = stds[k] * math.sqrt(-math.expm1(-2 * theta))
        mean += uniform(rng, ranges.mean_offset) * (1 if chance(rng, 0.5) else -1)
    moves = _transitions(rng, regimes, uniform(rng, ranges.concentration))

    y = normals(rng, length, 1.0)
    k = below(rng, regimes)
    value = y[0] = means[k] + stds[k] * y[0]
    for t in range(1, length):
        k = (k + variant(rng, moves[k])) % regimes
        value = y[t] = means[k] + (value - means[k]) * decays[k] + step_stds[k] * y[t]
    return y


@compiled
def _transitions(rng: Rng, regimes: int, concentration: float) -> np.ndarray:
    """Row k holds the running shares of moving from regime k by 0, 1, ... places."""
    moves = np.empty((regimes, regimes))
    for k in range(regimes):
        odds = gammas(rng, regimes, 1.0)
        odds[0] = gammas(rng, 1, concentration)[0]
        integrate(odds)
        for distance in range(regimes):
            moves[k, distance] = odds[distance] / odds[-1]
    return moves
