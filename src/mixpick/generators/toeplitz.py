"""Exact samples of any stationary Gaussian process, in O(L²) time and O(L) memory."""

import math

import numpy as np

from mixpick.generators.jit import compiled


@compiled
def toeplitz_sample(autocovariance: np.ndarray, z: np.ndarray) -> np.ndarray:
    """C @ z, where C is the Cholesky factor of the Toeplitz matrix of `autocovariance`.

    Many kernels are singular, and rounding makes them indefinite. The variance is therefore raised
    by the size of that rounding: one part in 10¹⁰ at length 1024, and more only if that fails.
    """
    length = len(z)
    flat = True
    for lag in range(length):
        flat &= autocovariance[lag] == autocovariance[0]
    if flat:  # The factor has one column.
        return np.full(length, math.sqrt(autocovariance[0]) * z[0])
    sample = np.empty(length)
    jitter = 1e-16 * length**2
    for _ in range(3):
        if _schur(autocovariance, jitter, z, sample):
            return sample
        jitter *= 30
    return np.full(length, math.nan)


@compiled
def _schur(autocovariance: np.ndarray, jitter: float, z: np.ndarray, sample: np.ndarray) -> bool:
    """Sum the factor's columns as the Schur algorithm yields them. False if it breaks down."""
    length = len(z)
    std = math.sqrt(autocovariance[0] * (1 + jitter))
    # `column` starts at the diagonal, which spares shifting it down at each step.
    column, residual = np.empty(length), np.empty(length)
    for i in range(length):
        column[i] = residual[i] = autocovariance[i] / std if i else std
        sample[i] = z[0] * column[i]
    for k in range(1, length):
        reflection = residual[k] / column[0]
        if not abs(reflection) < 1:
            return False
        cosine = math.sqrt((1 - reflection) * (1 + reflection))
        secant, weight = 1 / cosine, z[k]
        residual_below, sample_below = residual[k:], sample[k:]
        for i in range(length - k):
            entry = (column[i] - reflection * residual_below[i]) * secant
            column[i] = entry
            residual_below[i] = cosine * residual_below[i] - reflection * entry
            sample_below[i] += weight * entry
    return True
