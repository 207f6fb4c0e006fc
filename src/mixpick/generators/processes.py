"""Random processes that several of the families beyond the paper's are built from."""

import math

import numpy as np

from mixpick.generators.jit import compiled, inlined
from mixpick.generators.randomness import Rng, gammas, normal, normals, unit
from mixpick.generators.signals import total

_FEW_EVENTS = 10.0  # The rejection sampler holds from this mean up.


@inlined
def quick_exp(x: float) -> float:
    """exp(x), closer than float32 can tell. Unlike the library's, a loop of it is vectorised."""
    x = min(max(x, -120.0), 120.0) / 1024
    y = 1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040)))
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * y)))
    for _ in range(10):
        y *= y
    return y


@compiled
def wander(rng: Rng, length: int, memory: float, size: float, heavy: bool) -> np.ndarray:
    """A stationary AR(1) of deviation `size`, with autocorrelation exp(-lag / memory)."""
    values = normals(rng, length, size)
    if heavy:  # A normal over the root of a chi-squared(3) is a Student-t(3) of unit variance.
        halves = gammas(rng, length, 1.5)
        for t in range(length):
            values[t] /= math.sqrt(2 * halves[t])
    kept, fresh = math.exp(-1 / memory), math.sqrt(-math.expm1(-2 / memory))
    for t in range(1, length):
        values[t] = kept * values[t - 1] + fresh * values[t]
    return values


@compiled
def modulate(rng: Rng, values: np.ndarray, memory: float, spread: float) -> None:
    """Multiply by the exponential of a wandering process."""
    exponents = wander(rng, len(values), memory, spread, False)
    for t in range(len(values)):
        values[t] *= quick_exp(exponents[t])


@compiled
def standardise(values: np.ndarray) -> None:
    mean, squares = total(values) / len(values), 0.0
    for t in range(len(values)):
        values[t] -= mean
        squares += values[t] ** 2
    factor = math.sqrt(len(values) / squares)
    for t in range(len(values)):
        values[t] *= factor


@compiled
def profile(rng: Rng, period: int, decay: float) -> np.ndarray:
    """One cycle of unit variance. Each harmonic's wave is the last's, turned by the first's."""
    cycle, waves = np.zeros(period), np.empty((4, period))
    first_cos, first_sin, cos, sin = waves[0], waves[1], waves[2], waves[3]
    for t in range(period):
        cos[t] = first_cos[t] = math.cos(2 * math.pi * t / period)
        sin[t] = first_sin[t] = math.sin(2 * math.pi * t / period)
    for harmonic in range(1, period // 2 + 1):
        size = float(harmonic) ** -decay
        a, b = size * normal(rng), size * normal(rng)
        for t in range(period):
            c, s = cos[t], sin[t]
            cycle[t] += a * c + b * s
            cos[t] = c * first_cos[t] - s * first_sin[t]
            sin[t] = s * first_cos[t] + c * first_sin[t]
    standardise(cycle)
    return cycle


@compiled
def repeated(cycle: np.ndarray, start: int, length: int) -> np.ndarray:
    """`length` points of the endless repetition of `cycle`, from `start` on."""
    values, phase = np.empty(length), start % len(cycle)
    for t in range(length):
        values[t] = cycle[phase]
        phase = phase + 1 if phase + 1 < len(cycle) else 0
    return values


@compiled
def poisson(rng: Rng, mean: float) -> float:
    """By inversion for a small mean, and else by transformed rejection (Hörmann, 1993)."""
    if mean < _FEW_EVENTS:
        count, mass, left = 0.0, math.exp(-mean), unit(rng)
        while left > mass > 0:
            left -= mass
            count += 1
            mass *= mean / count
        return count
    if mean > 1e12:  # The test below would drown in rounding, and float32 shows no such noise.
        return mean
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = -0.059 + 0.02483 * b
    while True:
        u, v = unit(rng) - 0.5, unit(rng)
        edge = 0.5 - abs(u)
        count = np.floor((2 * a / edge + b) * u + mean + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count
        if count >= 0 and (edge >= 0.013 or v <= edge):
            height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / edge**2 + b)
            if math.log(height) <= count * math.log(mean) - mean - math.lgamma(count + 1):
                return count
