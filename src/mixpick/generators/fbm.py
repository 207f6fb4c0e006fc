"""fBm: fractional Brownian motion or its increments (Table 8 of the paper)."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from mixpick.generators.circulant import circulant_sample
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import Rng, log_uniform, normals, uniform, variant
from mixpick.generators.ranges import FamilyRanges, PositiveRange, Range, Weights, within
from mixpick.generators.signals import integrate

VERSION = 1
MOTION, NOISE = range(2)
ONE, INVERSE_LENGTH = range(2)


class Ranges(FamilyRanges):
    """Fractional Gaussian noise is drawn exactly, by circulant embedding, and the motion is its
    cumulative sum.
    """

    hurst: Annotated[Range[float], within(0.01, 0.99)] = (0.1, 0.9)
    """H, the Hurst exponent."""
    output: Weights = Field({"motion": 1, "noise": 1})
    """The motion itself, or its increments."""
    scale: PositiveRange = (0.1, 5.0)
    """Multiplies the output, log-uniform."""
    time_step: Literal["one", "inverse_length"] = "one"
    """The time between points. `inverse_length` shrinks the output by length to the power H."""

    released: ClassVar[dict[str, Any]] = {"time_step": "inverse_length"}


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    hurst, scale = uniform(rng, ranges.hurst), log_uniform(rng, ranges.scale)
    output = variant(rng, ranges.output)
    if ranges.time_step == INVERSE_LENGTH:
        scale /= length**hurst
    padded = 1
    while padded < length:
        padded *= 2
    z = normals(rng, 2 * padded, scale)
    noise = circulant_sample(_autocovariance(hurst, padded + 1), z)[:length]
    return integrate(noise) if output == MOTION else noise


@compiled
def _autocovariance(hurst: float, lags: int) -> np.ndarray:
    """That of fractional Gaussian noise with unit variance."""
    powers = np.zeros(lags + 1)
    powers[1], doubling = 1.0, 2 ** (2 * hurst)
    for k in range(2, lags + 1):
        powers[k] = k ** (2 * hurst) if k % 2 else doubling * powers[k // 2]
    autocovariance = np.empty(lags)
    for k in range(lags):
        autocovariance[k] = (powers[abs(k - 1)] - 2 * powers[k] + powers[k + 1]) / 2
    return autocovariance
