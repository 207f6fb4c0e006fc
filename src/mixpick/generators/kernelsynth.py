"""KernelSynth: Gaussian processes with randomly composed kernels (Table 10 of the paper)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.gaussian_process import (
    CONSTANT,
    DOT_PRODUCT,
    PERIODIC,
    RATIONAL_QUADRATIC,
    RBF,
    SUM,
    WHITE,
    sample_composition,
)
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    chance,
    integer,
    normals,
    one_of,
    uniform,
    unit,
    variant,
)
from mixpick.generators.ranges import (
    Choices,
    FamilyRanges,
    Probability,
    Range,
    SignedRange,
    Spread,
    SpreadRange,
    Weights,
    within,
)
from mixpick.generators.signals import add, integrate, sine_wave

VERSION = 1
LINEAR, QUADRATIC, SINUSOIDAL, LOG_LINEAR, RANDOM_WALK = range(5)
PERIODS = (4, 4, 4, 6, 7, 10, 12, 14, 24, 26, 30, 40, 48, 52, 60, 96, 168, 336, 365, 672, 730)
Scales = Annotated[Choices[float], within(1e-3, 1e3)]


class Ranges(FamilyRanges):
    """Kernels are drawn with replacement and joined by sums and products. The window is an exact
    sample of that Gaussian process on x = 0 ... 1, plus an optional mean function.
    """

    kernels: Annotated[Range[int], within(1, 12)] = (1, 5)
    """How many kernels are combined, from left to right."""
    operator: Weights = Field({"sum": 0.8, "product": 0.2})
    """How each further kernel joins those before it."""
    bank: Weights = Field(
        {
            "periodic": 21,
            "dot_product": 3,
            "rbf": 3,
            "rational_quadratic": 3,
            "matern_1_2": 3,
            "matern_3_2": 3,
            "matern_5_2": 3,
            "white": 1,
            "constant": 1,
        }
    )
    """The kinds of kernel. The defaults count each kind's entries in the paper's bank of 41."""
    period: Annotated[Choices[float], within(2, 1e6)] = PERIODS
    """Of a periodic kernel, in steps of (length - 1) / length points."""
    dot_product_offset: Annotated[Choices[float], within(0, 1e4)] = (0, 1, 100)
    """c of the kernel c + x x', where x runs from 0 to 1."""
    rbf_scale: Scales = (0.1, 1, 10)
    """Length scale of an RBF kernel, in windows."""
    rational_quadratic_alpha: Scales = (0.1, 1, 10)
    """α of a rational quadratic kernel."""
    matern_scale: Scales = (0.1, 1, 10)
    """Length scale of a Matérn kernel, in windows."""
    white_variance: Spread = 0.1
    """Variance of the white kernel."""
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
    count = integer(rng, ranges.kernels)
    kinds, operators = np.empty(count, np.int64), np.empty(count, np.int64)
    parameters = np.empty(count)
    for k in range(count):
        kinds[k] = variant(rng, ranges.bank)
        parameters[k] = _parameter(rng, ranges, kinds[k])
        operators[k] = variant(rng, ranges.operator) if k else SUM
    y = sample_composition(rng, kinds, parameters, operators, length)
    if chance(rng, ranges.with_mean):
        add(y, _mean(rng, ranges, length))
    return y


@compiled
def _parameter(rng: Rng, ranges: Ranges, kind: int) -> float:
    if kind == PERIODIC:
        return one_of(rng, ranges.period)
    if kind == DOT_PRODUCT:
        return one_of(rng, ranges.dot_product_offset)
    if kind == RBF:
        return one_of(rng, ranges.rbf_scale)
    if kind == RATIONAL_QUADRATIC:
        return one_of(rng, ranges.rational_quadratic_alpha)
    if kind == WHITE:
        return ranges.white_variance
    return 1.0 if kind == CONSTANT else one_of(rng, ranges.matern_scale)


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
