"""Regimes: a slow Ornstein-Uhlenbeck process that switches between calm and volatile spells."""

import math

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    below,
    chance,
    log_uniform,
    normal,
    symmetric,
    uniform,
    unit,
)
from mixpick.generators.ranges import (
    FamilyRanges,
    PositiveRange,
    Probability,
    Spread,
    SpreadRange,
    UnitRange,
)
from mixpick.generators.signals import add, sine_wave

VERSION = 1
CALM, VOLATILE = range(2)


class Ranges(FamilyRanges):
    """After TempoPFN's process (arXiv:2510.25502), with its rates given for one step. A step adds θ
    (μ − x) + σ ε, with the θ, μ and σ of the current regime. Its correlation time is 20 to 2,000
    steps, whereas that of `sde` is at most 20. Unlike TempoPFN's, only μ has a trend and a season.
    """

    persistence: UnitRange = (0.85, 0.999)
    """The chance that a regime lasts another step, drawn separately for each regime."""
    calm_reversion: UnitRange = (0.01, 0.05)
    """θ when calm."""
    volatile_reversion: UnitRange = (0.0005, 0.005)
    """θ when volatile."""
    calm_noise: PositiveRange = (0.018, 0.05)
    """σ when calm, log-uniform."""
    volatile_noise: PositiveRange = (0.06, 0.35)
    """σ when volatile, log-uniform."""
    separation: Spread = 4.0
    """How far the volatile regime's μ lies above the calm one's, on average."""
    mean_spread: Spread = 1.0
    """The standard deviation of each μ, and of the first value around its own."""
    trend: Probability = 0.5
    """The chance that μ follows a logistic curve, whose middle lies anywhere in the window."""
    trend_height: Spread = 20.0
    """Its height is uniform within plus or minus this."""
    trend_width: PositiveRange = (100, 10_000)
    """The steps that its scale spans, log-uniform."""
    season: Probability = 0.6
    """The chance that a sine is added to μ."""
    period: PositiveRange = (700, 36_500)
    """Its period, log-uniform."""
    amplitude: SpreadRange = (0.5, 3)
    """Its amplitude."""
    observation_noise: SpreadRange = (0, 0.02)
    """The standard deviation of white noise on top."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    stay = uniform(rng, ranges.persistence), uniform(rng, ranges.persistence)
    theta = uniform(rng, ranges.calm_reversion), uniform(rng, ranges.volatile_reversion)
    sigma = log_uniform(rng, ranges.calm_noise), log_uniform(rng, ranges.volatile_noise)
    half, spread = ranges.separation / 2, ranges.mean_spread
    mu = spread * normal(rng) - half, spread * normal(rng) + half
    y = _moving_mean(rng, ranges, length)
    regime, noise = below(rng, 2), uniform(rng, ranges.observation_noise)
    x = y[0] + mu[regime] + spread * normal(rng)
    for t in range(length):
        if unit(rng) >= stay[regime]:
            regime = 1 - regime
        x += theta[regime] * (y[t] + mu[regime] - x) + sigma[regime] * normal(rng)
        y[t] = x + noise * normal(rng)
    return y


@compiled
def _moving_mean(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    mean = np.zeros(length)
    if chance(rng, ranges.trend):
        height, middle = symmetric(rng, ranges.trend_height), length * unit(rng)
        width = log_uniform(rng, ranges.trend_width)
        for t in range(length):
            mean[t] = height / (1 + math.exp((middle - t) / width))
    if chance(rng, ranges.season):
        amplitude, period = uniform(rng, ranges.amplitude), log_uniform(rng, ranges.period)
        add(mean, sine_wave(length, amplitude, math.tau / period, math.tau * unit(rng)))
    return mean
