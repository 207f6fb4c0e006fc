"""GARCH: returns whose volatility clusters (Table 9 of the paper)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    chance,
    gammas,
    log_uniform,
    normal,
    normals,
    uniform,
    variant,
)
from mixpick.generators.ranges import (
    FamilyRanges,
    PositiveRange,
    Probability,
    Range,
    Spread,
    UnitRange,
    Weights,
    within,
)
from mixpick.generators.signals import integrate

VERSION = 1
BURN_IN = 500
GARCH, GJR, EGARCH = range(3)
NORMAL, STUDENT_T = range(2)
ZERO, CONSTANT, AR1 = range(3)
MIN_VARIANCE, MAX_LOG_VARIANCE = 1e-8, 20.0
# E|z| of a normal, which the release uses for Student-t innovations too.
MEAN_SIZE = math.sqrt(2 / math.pi)


class Ranges(FamilyRanges):
    """A return is its mean plus a shock, whose variance depends on the last shock and the last
    variance. The first 500 returns are dropped before any cumulative sum.
    """

    model: Weights = Field({"garch": 1, "gjr": 1, "egarch": 1})
    """The variance equation."""
    innovations: Weights = Field({"normal": 1, "student_t": 1})
    """Their distribution, which is scaled to unit variance."""
    mean: Weights = Field({"zero": 1, "constant": 1, "ar1": 1})
    """The mean equation."""
    degrees_of_freedom: Annotated[Range[float], within(2.01, 1e6)] = (3, 10)
    """ν of Student-t innovations."""
    mean_std: Spread = 0.05
    """Standard deviation of a constant mean."""
    phi: Annotated[Range[float], within(-1, 1)] = (-0.3, 0.3)
    """Coefficient of an AR(1) mean."""
    volatility: PositiveRange = (0.005, 0.5)
    """Unconditional standard deviation, log-uniform."""
    cumulative: Probability = 0.5
    """Chance that the returns are summed into a price."""
    garch_persistence: UnitRange = (0.70, 0.97)
    """α + β."""
    garch_alpha_share: UnitRange = (0.02, 0.25)
    """α as a share of the persistence."""
    gjr_persistence: UnitRange = (0.70, 0.97)
    """α + β + γ/2."""
    gjr_alpha_share: UnitRange = (0.02, 0.20)
    """α as a share of the persistence."""
    gjr_gamma: UnitRange = (0.01, 0.15)
    """The extra weight of a negative shock."""
    egarch_beta: UnitRange = (0.70, 0.97)
    """Persistence of the log variance."""
    egarch_alpha: UnitRange = (0.05, 0.25)
    """Weight of a shock's size."""
    egarch_gamma: Annotated[Range[float], within(-1, 1)] = (-0.20, 0.20)
    """Weight of the signed shock."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    model, mean_type = variant(rng, ranges.model), variant(rng, ranges.mean)
    mu = ranges.mean_std * normal(rng) if mean_type == CONSTANT else 0.0
    phi = uniform(rng, ranges.phi) if mean_type == AR1 else 0.0
    variance = log_uniform(rng, ranges.volatility) ** 2

    y = _innovations(rng, ranges, BURN_IN + length)
    if model == GARCH:
        persistence = uniform(rng, ranges.garch_persistence)
        alpha = persistence * uniform(rng, ranges.garch_alpha_share)
        _scale_by_gjr(y, variance, persistence, alpha, 0.0)
    elif model == GJR:
        persistence = uniform(rng, ranges.gjr_persistence)
        alpha = persistence * uniform(rng, ranges.gjr_alpha_share)
        _scale_by_gjr(y, variance, persistence, alpha, uniform(rng, ranges.gjr_gamma))
    else:
        alpha, beta = uniform(rng, ranges.egarch_alpha), uniform(rng, ranges.egarch_beta)
        _scale_by_egarch(y, variance, alpha, beta, uniform(rng, ranges.egarch_gamma))

    deviation = 0.0
    for t in range(len(y)):
        deviation = phi * deviation + y[t]
        y[t] = mu + deviation
    return integrate(y[BURN_IN:]) if chance(rng, ranges.cumulative) else y[BURN_IN:]


@compiled
def _innovations(rng: Rng, ranges: Ranges, count: int) -> np.ndarray:
    z = normals(rng, count, 1.0)
    if variant(rng, ranges.innovations) == STUDENT_T:
        nu = uniform(rng, ranges.degrees_of_freedom)
        half_chi_squares = gammas(rng, count, nu / 2)
        for t in range(count):
            z[t] *= math.sqrt((nu / 2 - 1) / half_chi_squares[t])
    return z


@compiled
def _scale_by_gjr(
    z: np.ndarray, variance: float, persistence: float, alpha: float, gamma: float
) -> None:
    """Turn innovations into shocks. With gamma = 0 this is plain GARCH(1, 1)."""
    omega, beta = variance * (1 - persistence), persistence - alpha - gamma / 2
    for t in range(len(z)):
        growth = beta + alpha * z[t] ** 2 + gamma * min(z[t], 0.0) ** 2
        z[t] *= math.sqrt(variance)
        variance = max(omega + growth * variance, MIN_VARIANCE)


@compiled
def _scale_by_egarch(
    z: np.ndarray, variance: float, alpha: float, beta: float, gamma: float
) -> None:
    log_variance = math.log(variance)
    omega = (1 - beta) * log_variance
    for t in range(len(z)):
        news = omega + alpha * (abs(z[t]) - MEAN_SIZE) + gamma * z[t]
        z[t] *= math.exp(log_variance / 2)
        log_variance = min(max(news + beta * log_variance, -MAX_LOG_VARIANCE), MAX_LOG_VARIANCE)
