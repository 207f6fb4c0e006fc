"""CauKer: a node of a random causal graph whose roots are Gaussian processes."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.kernel_bank import KernelRanges, sample_kernels
from mixpick.generators.randomness import (
    Rng,
    below,
    chance,
    integer,
    normal,
    symmetric,
    uniform,
    variant,
)
from mixpick.generators.ranges import PositiveRange, Range, Spread, UnitRange, Weights, within

VERSION = 1
ZERO, LINEAR, EXPONENTIAL, IMPULSES = range(4)
AFFINE, RELU, SIGMOID, SINE, MODULO, LEAKY_RELU = range(6)


class Ranges(KernelRanges):
    """After CauKer (arXiv:2508.02879), with TempoPFN's size of graph. Each node takes some of the
    earlier ones as parents. One without parents is a Gaussian process on x = 0 ... 1, whose mean is
    the sum or product of two functions. Any other is g(w · parents + b), with standard normal w and
    b. The window is one node, and only its ancestors are computed.
    """

    kernels: Annotated[Range[int], within(1, 12)] = (1, 7)
    """How many kernels a root combines, from left to right."""
    operator: Weights = Field({"sum": 1, "product": 1})
    """How each further kernel joins those before it."""
    place: Annotated[Range[int], within(0, 63)] = (0, 5)
    """How many nodes come before the one that is observed."""
    parents: Annotated[Range[int], within(0, 63)] = (0, 3)
    """How many parents a node has, if as many come before it."""
    mean: Weights = Field({"zero": 1, "linear": 1, "exponential": 1, "impulses": 1})
    """The two functions: 0, a x + b with both within ±1, a exp(b x), or one to five impulses."""
    exponential: Annotated[Range[float], within(-20, 20)] = (0.5, 1.5)
    """a and b of `exponential`."""
    impulse: Spread = 5.0
    """An impulse is uniform within plus or minus this."""
    activation: Weights = Field(
        {"affine": 1, "relu": 1, "sigmoid": 1, "sine": 1, "modulo": 1, "leaky_relu": 1}
    )
    """g."""
    slope: PositiveRange = (0.5, 2)
    """The slope of `affine`, whose intercept lies within ±1."""
    modulus: PositiveRange = (1, 5)
    """The divisor of `modulo`."""
    leak: UnitRange = (0.01, 0.3)
    """The slope of `leaky_relu` below zero."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    last = integer(rng, ranges.place)
    is_parent, is_needed = np.zeros((last + 1, last + 1), np.bool_), np.zeros(last + 1, np.bool_)
    is_needed[last] = True
    for node in range(last, 0, -1):
        wanted = min(integer(rng, ranges.parents), node) if is_needed[node] else 0
        for other in range(node):
            if below(rng, node - other) < wanted:
                is_parent[node, other] = is_needed[other] = True
                wanted -= 1
    values = np.zeros((last + 1, length))
    for node in range(last + 1):
        y, is_root = values[node], is_needed[node]
        for other in range(node):
            if is_parent[node, other]:
                weight, is_root = normal(rng), False
                for t in range(length):
                    y[t] += weight * values[other, t]
        if is_root:
            _fill_root(rng, ranges, y)
        elif is_needed[node]:
            _activate(rng, ranges, y)
    return values[last]


@compiled
def _fill_root(rng: Rng, ranges: Ranges, y: np.ndarray) -> None:
    process = sample_kernels(rng, ranges, len(y))
    a, b, added = _mean(rng, ranges, len(y)), _mean(rng, ranges, len(y)), chance(rng, 0.5)
    for t in range(len(y)):
        y[t] = process[t] + (a[t] + b[t] if added else a[t] * b[t])


@compiled
def _mean(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    kind, mean, step = variant(rng, ranges.mean), np.zeros(length), 1 / (length - 1)
    if kind == LINEAR:
        a, b = symmetric(rng, 1.0), symmetric(rng, 1.0)
        for t in range(length):
            mean[t] = a * t * step + b
    elif kind == EXPONENTIAL:
        a, b = uniform(rng, ranges.exponential), uniform(rng, ranges.exponential)
        for t in range(length):
            mean[t] = a * math.exp(b * t * step)
    elif kind == IMPULSES:
        for _ in range(1 + below(rng, 5)):
            mean[below(rng, length)] += symmetric(rng, ranges.impulse)
    return mean


@compiled
def _activate(rng: Rng, ranges: Ranges, y: np.ndarray) -> None:
    kind, bias = variant(rng, ranges.activation), normal(rng)
    slope, intercept = uniform(rng, ranges.slope), symmetric(rng, 1.0)
    modulus, leak = uniform(rng, ranges.modulus), uniform(rng, ranges.leak)
    for t in range(len(y)):
        x = y[t] + bias
        if kind == AFFINE:
            y[t] = slope * x + intercept
        elif kind == SIGMOID:
            y[t] = 1 / (1 + math.exp(-x))
        elif kind == SINE:
            y[t] = math.sin(x)
        elif kind == MODULO:
            y[t] = x % modulus
        else:
            y[t] = x if x > 0 else (leak * x if kind == LEAKY_RELU else 0.0)
