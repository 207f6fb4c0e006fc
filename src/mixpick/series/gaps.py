"""Filling missing values."""

import numpy as np


def fill_gaps(values: np.ndarray) -> np.ndarray:
    """Along the last axis, repeat the last finite value; before the first, use the first.

    >>> fill_gaps(np.array([np.nan, 1, np.inf, 3, np.nan]))
    array([1., 1., 1., 3., 3.])
    """
    finite = np.isfinite(values)
    if finite.all():
        return values
    sources = np.where(finite, np.arange(values.shape[-1]), finite.argmax(-1, keepdims=True))
    return np.take_along_axis(values, np.maximum.accumulate(sources, axis=-1), axis=-1)
