"""Gaussian processes whose kernels are drawn from a bank, as in KernelSynth."""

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
    integer,
    one_of,
    variant,
)
from mixpick.generators.ranges import (
    Choices,
    FamilyRanges,
    Range,
    Spread,
    Weights,
    within,
)

PERIODS = (4, 4, 4, 6, 7, 10, 12, 14, 24, 26, 30, 40, 48, 52, 60, 96, 168, 336, 365, 672, 730)
Scales = Annotated[Choices[float], within(1e-3, 1e3)]


class KernelRanges(FamilyRanges):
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


@compiled
def sample_kernels(rng: Rng, ranges: KernelRanges, length: int) -> np.ndarray:
    count = integer(rng, ranges.kernels)
    kinds, operators = np.empty(count, np.int64), np.empty(count, np.int64)
    parameters = np.empty(count)
    for k in range(count):
        kinds[k] = variant(rng, ranges.bank)
        parameters[k] = _parameter(rng, ranges, kinds[k])
        operators[k] = variant(rng, ranges.operator) if k else SUM
    return sample_composition(rng, kinds, parameters, operators, length)


@compiled
def _parameter(rng: Rng, ranges: KernelRanges, kind: int) -> float:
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
