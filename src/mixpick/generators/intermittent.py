"""Intermittent: demand that comes now and then, in lumps."""

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.generators.processes import modulate, poisson, profile, quick_exp, repeated
from mixpick.generators.randomness import (
    Rng,
    chance,
    gammas,
    log_uniform,
    one_of,
    uniform,
    unit,
)
from mixpick.generators.ranges import (
    Choices,
    Exponent,
    FamilyRanges,
    Period,
    PositiveRange,
    Probability,
    Rate,
)

VERSION = 1


class Ranges(FamilyRanges):
    """Croston's model: at each step there is demand with some chance, and its size is one plus a
    negative binomial count. The odds of demand drift, and may have a season and dormant spells.
    Rates, correlation times, and the size's mean and shape are drawn log-uniformly.
    """

    odds: PositiveRange = (0.03, 3)
    """The typical odds of demand at a step. Odds o are a chance of o / (1 + o)."""
    drift: Exponent = (0, 1.5)
    """The standard deviation of the logarithm of the odds."""
    drift_memory: PositiveRange = (10, 500)
    """The steps over which the odds are correlated."""
    season: Probability = 0.4
    """The chance that the logarithm of the odds has a season."""
    period: Choices[Period] = (4, 7, 7, 12, 12, 24, 52)
    """Its period."""
    season_size: Exponent = (0.3, 2)
    """Its standard deviation."""
    dormancy: Probability = 0.3
    """The chance that the item has spells without any demand."""
    switch_rate: Rate = (0.002, 0.03)
    """The chance at each step that such a spell begins or ends."""
    extra_size: PositiveRange = (0.05, 20)
    """The mean of a demand's size beyond one."""
    size_shape: PositiveRange = (0.3, 10)
    """The variance of a size is that mean, plus its square over this."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    odds = np.full(length, log_uniform(rng, ranges.odds))
    modulate(rng, odds, log_uniform(rng, ranges.drift_memory), uniform(rng, ranges.drift))
    if chance(rng, ranges.season):
        period, size = int(one_of(rng, ranges.period)), uniform(rng, ranges.season_size)
        season = repeated(profile(rng, period, 1.0), 0, length)
        for t in range(length):
            odds[t] *= quick_exp(size * season[t])
    switch = log_uniform(rng, ranges.switch_rate) if chance(rng, ranges.dormancy) else 0.0
    extra, shape = log_uniform(rng, ranges.extra_size), log_uniform(rng, ranges.size_shape)
    y, factors = np.zeros(length), gammas(rng, length, shape)
    active = switch == 0 or chance(rng, 0.5)
    for t in range(length):
        active ^= unit(rng) < switch
        if active and unit(rng) * (1 + odds[t]) < odds[t]:
            y[t] = 1 + poisson(rng, extra * factors[t] / shape)
    return y
