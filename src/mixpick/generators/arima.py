"""ARIMA: an ARMA process with optional seasonal terms and integration (Table 5 of the paper)."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    chance,
    log_uniform,
    normals,
    one_of,
    symmetric,
    variant,
)
from mixpick.generators.ranges import (
    Choices,
    FamilyRanges,
    PositiveRange,
    Probability,
    Spread,
    Weights,
    within,
)
from mixpick.generators.signals import add, autoregress, integrate

VERSION = 1
BURN_IN = 500
TRIALS = 100
FALLBACK_BOUND = 0.3


class Ranges(FamilyRanges):
    """An ARMA(p, q) process runs for 500 points of burn-in and then the window. A seasonal part
    adds, in this order, an AR term at lag m, an MA term on noise of its own, and a difference at
    lag m. Last come d cumulative sums, which include the burn-in.
    """

    ar_order: Weights = Field({"0": 0.1, "1": 0.3, "2": 0.4, "3": 0.2})
    """p, the number of AR coefficients. It is raised to 1 if p = q = 0."""
    integration_order: Weights = Field({"0": 0.4, "1": 0.4, "2": 0.2})
    """d, the number of cumulative sums."""
    ma_order: Weights = Field({"0": 0.1, "1": 0.3, "2": 0.4, "3": 0.2})
    """q, the number of MA coefficients."""
    sigma: PositiveRange = (0.01, 2.0)
    """Standard deviation of the innovations, log-uniform."""
    coefficient_bound: Annotated[float, within(0, 1)] = 0.8
    """AR and MA coefficients lie within plus or minus this, with roots outside the unit circle."""
    seasonal: Probability = 0.3
    """Chance of a seasonal part."""
    period: Annotated[Choices[int], within(2, BURN_IN)] = (4, 7, 12, 24, 52)
    """m, the seasonal lag."""
    seasonal_ar: Probability = 0.5
    """Chance that P = 1."""
    seasonal_ma: Probability = 0.5
    """Chance that Q = 1."""
    seasonal_sigma: Spread = 0.5
    """Standard deviation of the seasonal MA term's own innovations, as a multiple of sigma."""
    seasonal_difference: Probability = 0.5
    """Chance that D = 1."""

    released: ClassVar[dict[str, Any]] = {"coefficient_bound": 0.3}


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    p, q = variant(rng, ranges.ar_order), variant(rng, ranges.ma_order)
    if p == 0 and q == 0:
        p = 1
    d = variant(rng, ranges.integration_order)
    sigma = log_uniform(rng, ranges.sigma)
    phi = stable_coefficients(rng, p, ranges.coefficient_bound)
    # The MA polynomial is 1 + sum(theta B^j), so it is -theta that must pass the root test.
    minus_theta = stable_coefficients(rng, q, ranges.coefficient_bound)

    y = arma(phi, minus_theta, normals(rng, BURN_IN + length, sigma))
    if chance(rng, ranges.seasonal):
        y = _with_season(rng, ranges, y, sigma)
    for _ in range(d):
        integrate(y)
    return y[-length:]


@compiled
def arma(phi: np.ndarray, minus_theta: np.ndarray, innovations: np.ndarray) -> np.ndarray:
    """Equation (1), with zeros before the start."""
    y = innovations.copy()
    for j in range(len(minus_theta)):
        later, coefficient = y[j + 1 :], minus_theta[j]
        for t in range(len(later)):
            later[t] -= coefficient * innovations[t]
    autoregress(y, phi, 0)
    return y


@compiled
def _with_season(rng: Rng, ranges: Ranges, y: np.ndarray, sigma: float) -> np.ndarray:
    m = int(one_of(rng, ranges.period))
    if chance(rng, ranges.seasonal_ar):
        phi = symmetric(rng, ranges.coefficient_bound)
        for t in range(m, len(y)):
            y[t] += phi * y[t - m]
    if chance(rng, ranges.seasonal_ma):
        theta = symmetric(rng, ranges.coefficient_bound)
        add(y[m:], normals(rng, len(y) - m, theta * ranges.seasonal_sigma * sigma))
    if chance(rng, ranges.seasonal_difference):
        for t in range(len(y) - m):
            y[t] = y[t + m] - y[t]
        return y[:-m]
    return y


@compiled
def stable_coefficients(rng: Rng, order: int, bound: float) -> np.ndarray:
    coefficients = np.empty(order)
    for trial in range(TRIALS + 1):
        for j in range(order):
            coefficients[j] = symmetric(rng, bound if trial < TRIALS else FALLBACK_BOUND)
        if is_stable(coefficients):
            break
    return coefficients


@compiled
def is_stable(coefficients: np.ndarray) -> bool:
    """Whether the roots of 1 - sum(c_j B^j) lie outside the unit circle (the Schur-Cohn test)."""
    for last in range(len(coefficients) - 1, -1, -1):
        reflection = coefficients[last]
        if abs(reflection) >= 1:
            return False
        lower = np.empty(last)
        for j in range(last):
            mirrored = coefficients[last - 1 - j]
            lower[j] = (coefficients[j] + reflection * mirrored) / (1 - reflection * reflection)
        coefficients = lower
    return True
