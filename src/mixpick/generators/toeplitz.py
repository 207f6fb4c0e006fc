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
    """Sum the factor's columns as the Schur algorithm yields them. False if it breaks down.

    The columns are unscaled, so a diagonal entry is an innovation variance. The arrays run from
    the last point to the first: the live part then always starts at 0, where stores are aligned.
    """
    length = len(z)
    variance = autocovariance[0] * (1 + jitter)
    weight = z[0] / math.sqrt(variance)
    column, residual, backwards = np.empty(length), np.empty(length), np.empty(length)
    for lag in range(length):
        i = length - 1 - lag
        column[i] = residual[i] = autocovariance[lag] if lag else variance
        backwards[i] = weight * column[i]
    for k in range(1, length):
        live = length - k
        reflection = residual[live - 1] / column[live]
        variance = column[live] - reflection * residual[live - 1]
        if not variance > 0:
            return False
        shrinkage, weight = (1 - reflection) * (1 + reflection), z[k] / math.sqrt(variance)
        for i in range(live):
            entry = column[i + 1] - reflection * residual[i]
            column[i] = entry
            residual[i] = shrinkage * residual[i] - reflection * entry
            backwards[i] += weight * entry
    for i in range(length):
        sample[i] = backwards[length - 1 - i]
    return True
