"""Circulant products in O(L log L) time: convolution, and samples of a stationary process."""

import math

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.generators.signals import sine_wave


@compiled
def circulant_sample(autocovariance: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Davies and Harte's method: n points from the lags 0 ... n and 2n normals, for n = 2^k.

    The circle of autocovariances must have no negative eigenvalue beyond rounding.
    """
    size = len(z)
    cosines, sines = _turns(size)
    values = np.empty(size)
    for i in range(size):
        values[i] = autocovariance[min(i, size - i)]
    eigenvalues = _hartley(values, cosines, sines)
    for i in range(size):
        values[i] = math.sqrt(max(eigenvalues[i], 0.0) / size) * z[i]
    return _hartley(values, cosines, sines)[: size // 2]


@compiled
def convolve(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum of weights[k] * values[t - k] for each t. Both have one length."""
    size = 2
    while size < 2 * len(values):
        size *= 2
    cosines, sines = _turns(size)
    a, b, product = np.zeros(size), np.zeros(size), np.empty(size)
    for t in range(len(values)):
        a[t], b[t] = values[t], weights[t]
    a, b = _hartley(a, cosines, sines), _hartley(b, cosines, sines)
    for k in range(size):
        mirror = -k & (size - 1)
        product[k] = (a[k] * (b[k] + b[mirror]) + a[mirror] * (b[k] - b[mirror])) / (2 * size)
    return _hartley(product, cosines, sines)[: len(values)]


@compiled
def _turns(size: int) -> tuple[np.ndarray, np.ndarray]:
    step = 2 * math.pi / size
    return sine_wave(size // 2, 1.0, step, math.pi / 2), sine_wave(size // 2, 1.0, step, 0.0)


@compiled
def _hartley(values: np.ndarray, cosines: np.ndarray, sines: np.ndarray) -> np.ndarray:
    """The fast Hartley transform, a real FFT. numba offers none, and NumPy's needs the GIL.

    Each pass merges `2 * width` interleaved transforms of `terms` points each in pairs.
    """
    size = len(values)
    half = size // 2
    source, target = values.copy(), np.empty(size)
    width, terms = half, 1
    while width:
        for k in range(terms):
            cosine, sine = cosines[k * width], sines[k * width]
            even, odd = 2 * k * width, (2 * k + 1) * width
            mirror = (2 * (-k & (terms - 1)) + 1) * width
            for i in range(width):
                # Unsigned indices need no check for negative ones, so the loop vectorises.
                turned = cosine * source[np.uint64(odd + i)] + sine * source[np.uint64(mirror + i)]
                kept = source[np.uint64(even + i)]
                target[np.uint64(k * width + i)] = kept + turned
                target[np.uint64(k * width + half + i)] = kept - turned
        source, target = target, source
        width, terms = width // 2, terms * 2
    return source
