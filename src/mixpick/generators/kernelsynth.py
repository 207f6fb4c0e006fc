"""KernelSynth: Gaussian processes with randomly composed kernels (Table 10 of the paper)."""

import math

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.kernel_bank import KernelRanges, sample_kernels
from mixpick.generators.randomness import (
    Rng,
    chance,
    normals,
    uniform,
    unit,
    variant,
)
from mixpick.generators.ranges import (
    Probability,
    SignedRange,
    SpreadRange,
    Weights,
)
from mixpick.generators.signals import add, integrate, sine_wave

VERSION = 1
LINEAR, QUADRATIC, SINUSOIDAL, LOG_LINEAR, RANDOM_WALK = range(5)


class Ranges(KernelRanges):
    """Kernels are drawn with replacement and joined by sums and products. The window is an exact
    sample of that Gaussian process on x = 0 ... 1, plus an optional mean function.
    """

    with_mean: Probability = 0.5
    """Chance that a mean function is added."""
    mean: Weights = Field(
        {
            "linear": 1,
            "quadratic": 1,
            "sinusoidal": 1,
            "log_linear": 1,
            "random_walk": 1,
        }
    )
    """The type of mean function."""
    linear_slope: SignedRange = (-3, 3)
    """a of a x + b."""
    linear_offset: SignedRange = (-2, 2)
    """b of a x + b."""
    quadratic_coefficient: SignedRange = (-2, 2)
    """a and b of a x² + b x + c."""
    quadratic_offset: SignedRange = (-1, 1)
    """c of a x² + b x + c."""
    sinusoidal_amplitude: SpreadRange = (0.5, 3)
    """Amplitude of a sinusoidal mean, whose phase is uniform."""
    sinusoidal_cycles: SpreadRange = (1, 8)
    """Its cycles in a window."""
    log_linear_scale: SignedRange = (-3, 3)
    """a of a log(1 + b x) + c."""
    log_linear_rate: SpreadRange = (1, 20)
    """b of a log(1 + b x) + c."""
    log_linear_offset: SignedRange = (-1, 1)
    """c of a log(1 + b x) + c."""
    random_walk_std: SpreadRange = (0.01, 0.1)
    """Standard deviation of a random-walk mean's steps."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    y = sample_kernels(rng, ranges, length)
    if chance(rng, ranges.with_mean):
        add(y, _mean(rng, ranges, length))
    return y


@compiled
def _mean(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    kind, step = variant(rng, ranges.mean), 1 / (length - 1)
    if kind == RANDOM_WALK:
        return integrate(normals(rng, length, uniform(rng, ranges.random_walk_std)))
    if kind == SINUSOIDAL:
        amplitude = uniform(rng, ranges.sinusoidal_amplitude)
        cycles = uniform(rng, ranges.sinusoidal_cycles)
        return sine_wave(length, amplitude, math.tau * cycles * step, math.tau * unit(rng))
    mean = np.empty(length)
    if kind == LOG_LINEAR:
        a, b = uniform(rng, ranges.log_linear_scale), uniform(rng, ranges.log_linear_rate)
        c = uniform(rng, ranges.log_linear_offset)
        for i in range(length):
            mean[i] = a * math.log(1 + b * i * step) + c
        return mean
    if kind == LINEAR:
        a, b, c = 0.0, uniform(rng, ranges.linear_slope), uniform(rng, ranges.linear_offset)
    else:
        a = uniform(rng, ranges.quadratic_coefficient)
        b, c = uniform(rng, ranges.quadratic_coefficient), uniform(rng, ranges.quadratic_offset)
    for i in range(length):
        mean[i] = (a * i * step + b) * i * step + c
    return mean
