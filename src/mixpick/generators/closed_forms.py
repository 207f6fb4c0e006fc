"""Exact O(L) samples of periodic and Matérn processes, as linear maps of standard normals."""

import math

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.generators.signals import sine_wave

# exp(-2 sin²(θ/2)) = (I_0 + 2 I_1 cos θ + 2 I_2 cos 2θ + ...) / e, with Bessel functions I_k(1).
# The harmonics beyond these sum to less than the rounding of a float64.
_HARMONICS = 15
_BESSEL = [
    sum(0.5 ** (2 * m + k) / (math.factorial(m) * math.factorial(m + k)) for m in range(12))
    for k in range(_HARMONICS)
]
_HARMONIC_STDS = np.sqrt([(2 if k else 1) * value / math.e for k, value in enumerate(_BESSEL)])
PERIODIC_NORMALS = 2 * _HARMONICS
_FOREVER = 30.0  # Noise older than this many time constants adds less variance than rounding does.


@compiled
def periodic_sample(angle: float, length: int, z: np.ndarray) -> np.ndarray:
    """The covariance at a lag is exp(-2 sin²(angle * lag / 2)). Takes PERIODIC_NORMALS normals."""
    cosines, sines = sine_wave(length, 1.0, angle, math.pi / 2), sine_wave(length, 1.0, angle, 0.0)
    real, imaginary = np.zeros(length), np.zeros(length)
    for k in range(_HARMONICS - 1, -1, -1):  # Horner's rule in exp(iθ).
        a, b = _HARMONIC_STDS[k] * z[2 * k], _HARMONIC_STDS[k] * z[2 * k + 1]
        for i in range(length):
            x, y = real[i], imaginary[i]
            real[i] = x * cosines[i] - y * sines[i] + a
            imaginary[i] = x * sines[i] + y * cosines[i] + b
    return real


@compiled
def matern_sample(order: int, rate: float, z: np.ndarray) -> np.ndarray:
    """A Matérn process of smoothness order + ½, up to 5/2, from order + 1 normals a point.

    It is white noise passed through order + 1 equal first-order filters, whose joint state is
    Markov. `rate` is the step between points in their time constant.
    """
    size = order + 1
    noise, step_noise = _noise_factor(size, _FOREVER), _noise_factor(size, min(rate, _FOREVER))
    variance = 0.0
    for j in range(size):
        variance += noise[order, j] ** 2
    scale, decay = 1 / math.sqrt(variance), math.exp(-rate)
    y = np.empty(len(z) // size)
    x0 = x1 = x2 = 0.0
    for t in range(len(y)):
        factor = step_noise if t else noise
        z0 = z[t * size]
        z1 = z[t * size + 1] if order > 0 else 0.0
        z2 = z[t * size + 2] if order > 1 else 0.0
        shock = factor[2, 0] * z0 + factor[2, 1] * z1 + factor[2, 2] * z2
        x2 = decay * (x2 + rate * (x1 + rate / 2 * x0)) + shock
        x1 = decay * (x1 + rate * x0) + (factor[1, 0] * z0 + factor[1, 1] * z1)
        x0 = decay * x0 + factor[0, 0] * z0
        y[t] = scale * (x0 if order == 0 else x1 if order == 1 else x2)
    return y


@compiled
def _noise_factor(size: int, time: float) -> np.ndarray:
    """The Cholesky factor, padded to 3 × 3, of the noise that the filters gather over `time`."""
    factor = np.zeros((3, 3))
    for i in range(size):
        for j in range(i + 1):
            # Filter i answers an impulse with s^i exp(-s) / i!, and i! = max(i, 1) here.
            rest = _moment(i + j, time) / (max(i, 1) * max(j, 1))
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = math.sqrt(rest) if i == j else rest / factor[j, j]
    return factor


@compiled
def _moment(power: int, time: float) -> float:
    """The integral of s^power exp(-2s) up to `time`, by a series in which nothing cancels."""
    term, series, n = 1 / (power + 1), 0.0, power + 1
    while series + term > series:
        series += term
        n += 1
        term *= 2 * time / n
    return time ** (power + 1.0) * math.exp(-2 * time) * series
