"""KernelSynth: Gaussian processes with randomly composed kernels (Table 10 of the paper).

Every composition has the form k(x, x') = sum over j of (x x')^j s_j(|x - x'|), with stationary s_j.
A kernel is therefore held as `terms`, whose row j is s_j at each lag, and a sample is the sum of
x^j times independent samples of the s_j.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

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
from mixpick.generators.toeplitz import toeplitz_sample

PERIODIC, DOT_PRODUCT, RBF, RATIONAL_QUADRATIC = range(4)
MATERN_1_2, MATERN_3_2, MATERN_5_2, WHITE, CONSTANT = range(4, 9)
SUM, PRODUCT = range(2)
LINEAR, QUADRATIC, SINUSOIDAL, LOG_LINEAR, RANDOM_WALK = range(5)
PERIODS = (4, 4, 4, 6, 7, 10, 12, 14, 24, 26, 30, 40, 48, 52, 60, 96, 168, 336, 365, 672, 730)
Scales = Annotated[Choices[float], within(1e-3, 1e3)]


class Ranges(FamilyRanges):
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
    terms = _base_kernel(rng, ranges, length)
    for _ in range(integer(rng, ranges.kernels) - 1):
        operator = variant(rng, ranges.operator)
        terms = combine(terms, _base_kernel(rng, ranges, length), operator)
    y = sample(rng, terms)
    if chance(rng, ranges.with_mean):
        add(y, _mean(rng, ranges, length))
    return y


@compiled
def _base_kernel(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    kind = variant(rng, ranges.bank)
    if kind == PERIODIC:
        parameter = one_of(rng, ranges.period)
    elif kind == DOT_PRODUCT:
        parameter = one_of(rng, ranges.dot_product_offset)
    elif kind == RBF:
        parameter = one_of(rng, ranges.rbf_scale)
    elif kind == RATIONAL_QUADRATIC:
        parameter = one_of(rng, ranges.rational_quadratic_alpha)
    elif kind == WHITE:
        parameter = ranges.white_variance
    elif kind == CONSTANT:
        parameter = 1.0
    else:
        parameter = one_of(rng, ranges.matern_scale)
    return kernel_terms(kind, parameter, length)


@compiled
def kernel_terms(kind: int, parameter: float, length: int) -> np.ndarray:
    terms = np.zeros((2 if kind == DOT_PRODUCT else 1, length))
    values, step = terms[0], 1 / (length - 1)
    if kind == PERIODIC:
        sines = sine_wave(length, 1.0, math.pi * step * length / parameter, 0.0)
        for lag in range(length):
            values[lag] = math.exp(-2 * sines[lag] ** 2)
    elif kind == DOT_PRODUCT:
        values.fill(parameter)
        terms[1].fill(1.0)
    elif kind == RBF:
        for lag in range(length):
            values[lag] = math.exp(-((lag * step / parameter) ** 2) / 2)
    elif kind == RATIONAL_QUADRATIC:
        for lag in range(length):
            values[lag] = math.exp(-parameter * math.log1p((lag * step) ** 2 / (2 * parameter)))
    elif kind == WHITE:
        values[0] = parameter
    elif kind == CONSTANT:
        values.fill(parameter)
    else:
        order = kind - MATERN_1_2
        rate = math.sqrt(2 * order + 1) * step / parameter
        for lag in range(length):
            r = rate * lag
            values[lag] = (1 + (order > 0) * r + (order > 1) * r * r / 3) * math.exp(-r)
    return terms


@compiled
def combine(left: np.ndarray, right: np.ndarray, operator: int) -> np.ndarray:
    """The sum or product of two kernels, which are polynomials in x x'."""
    length = left.shape[1]
    if operator == SUM:
        terms = np.zeros((max(len(left), len(right)), length))
        for part in (left, right):
            for j in range(len(part)):
                add(terms[j], part[j])
        return terms
    terms = np.zeros((len(left) + len(right) - 1, length))
    for j in range(len(left)):
        for k in range(len(right)):
            for lag in range(length):
                terms[j + k, lag] += left[j, lag] * right[k, lag]
    return terms


@compiled
def sample(rng: Rng, terms: np.ndarray) -> np.ndarray:
    length = terms.shape[1]
    y = np.zeros(length)
    for j in range(len(terms) - 1, -1, -1):  # Horner's rule.
        part = toeplitz_sample(terms[j], normals(rng, length, 1.0))
        for i in range(length):
            y[i] = y[i] * (i / (length - 1)) + part[i]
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
