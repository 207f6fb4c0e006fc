"""Contexts without holes. The network reads a hole as 0, which scaling can make a far outlier."""

import numpy as np


def fill_patches(contexts: np.ndarray, padding: np.ndarray, size: int) -> np.ndarray:
    """Make rows that begin with `padding` into whole patches, in place, and return the new padding.

    Gaps are interpolated. The oldest points go if they fill no patch, as in training, which on
    validation windows beats every way of padding them.

    >>> rows = np.array([[np.nan, 1, 2, np.nan, 6, np.nan], [np.nan] * 5 + [3]])
    >>> fill_patches(rows, np.array([1, 5]), 2).tolist(), rows[0, 2:].tolist(), rows[1, 4:].tolist()
    ([2, 4], [2.0, 4.0, 6.0, 6.0], [3.0, 3.0])
    """
    width = contexts.shape[1]
    observed, padding = np.isfinite(contexts), padding.copy()
    for row in np.flatnonzero(observed.any(axis=1) & ~observed.all(axis=1)):
        places = np.flatnonzero(observed[row])
        # A gap at the very start costs a patch only if it takes most of it.
        patches = min((width - padding[row]) // size, (width - places[0] + size // 2) // size)
        start = padding[row] = width - max(1, patches) * size
        contexts[row, start:] = np.interp(np.arange(start, width), places, contexts[row, places])
        contexts[row, :start] = np.nan
    return padding
