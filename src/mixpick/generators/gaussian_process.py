"""Exact samples of sums and products of KernelSynth's kernels, on x = 0 ... 1.

Every composition has the form k(x, x') = sum over j of (x x')^j s_j(|x - x'|), with stationary s_j.
A kernel is therefore held as `terms`, whose row j is s_j at each lag, and a sample is the sum of
x^j times independent samples of the s_j.
"""

import math

import numpy as np

from mixpick.generators.closed_forms import PERIODIC_NORMALS, matern_sample, periodic_sample
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import Rng, normals
from mixpick.generators.signals import add, sine_wave
from mixpick.generators.toeplitz import toeplitz_sample

PERIODIC, DOT_PRODUCT, RBF, RATIONAL_QUADRATIC = range(4)
MATERN_1_2, MATERN_3_2, MATERN_5_2, WHITE, CONSTANT = range(4, 9)
SUM, PRODUCT = range(2)


@compiled
def sample_composition(
    rng: Rng, kinds: np.ndarray, parameters: np.ndarray, operators: np.ndarray, length: int
) -> np.ndarray:
    """A sample of the kernels joined from left to right. The first operator must be SUM.

    A kernel that is only added contributes an independent sample, which for most kinds takes O(L)
    time. The other kernels are pooled, and take O(L²).
    """
    last_product = -1
    for k in range(len(kinds)):
        if operators[k] == PRODUCT:
            last_product = k
    y, terms = np.zeros(length), np.zeros((1, length))
    for k in range(len(kinds)):
        kind, parameter, only_added = kinds[k], parameters[k], k > last_product
        if only_added and kind == PERIODIC:
            z = normals(rng, PERIODIC_NORMALS, 1.0)
            add(y, periodic_sample(_angle(parameter, length), length, z))
        elif only_added and MATERN_1_2 <= kind <= MATERN_5_2:
            order = kind - MATERN_1_2
            z = normals(rng, (order + 1) * length, 1.0)
            add(y, matern_sample(order, _rate(order, parameter, length), z))
        elif only_added and kind == WHITE:
            add(y, normals(rng, length, math.sqrt(parameter)))
        else:
            terms = _combine(terms, _kernel_terms(kind, parameter, length), operators[k])
    for j in range(len(terms)):
        part = toeplitz_sample(terms[j], normals(rng, length, 1.0))
        for _ in range(j):
            for i in range(length):
                part[i] *= i / (length - 1)
        add(y, part)
    return y


@compiled
def _angle(period: float, length: int) -> float:
    """How far a periodic kernel turns between two points."""
    return math.tau * length / ((length - 1) * period)


@compiled
def _rate(order: int, scale: float, length: int) -> float:
    """How far r of a Matérn kernel grows between two points."""
    return math.sqrt(2 * order + 1) / ((length - 1) * scale)


@compiled
def _kernel_terms(kind: int, parameter: float, length: int) -> np.ndarray:
    terms = np.zeros((2 if kind == DOT_PRODUCT else 1, length))
    values, step = terms[0], 1 / (length - 1)
    if kind == PERIODIC:
        sines = sine_wave(length, 1.0, _angle(parameter, length) / 2, 0.0)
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
        rate = _rate(order, parameter, length)
        for lag in range(length):
            r = rate * lag
            values[lag] = (1 + (order > 0) * r + (order > 1) * r * r / 3) * math.exp(-r)
    return terms


@compiled
def _combine(left: np.ndarray, right: np.ndarray, operator: int) -> np.ndarray:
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
