"""Array plumbing for forecasts. It is apart from training's, so that an edit retrains nothing."""

from collections.abc import Callable, Sequence

import numpy as np
import torch


def in_batches(
    work: Callable[[np.ndarray], np.ndarray], order: np.ndarray, size: int
) -> np.ndarray:
    """Call `work` on runs of `order`, a permutation, and return its rows in their own order.

    The batch is halved whenever the device runs out of memory.
    """
    results: list[np.ndarray] = []
    done = 0
    while done < len(order):
        try:
            results.append(work(order[done : done + max(1, size)]))
            done += len(results[-1])
        except torch.OutOfMemoryError:
            if size <= 1:
                raise
            size //= 2
    return np.concatenate(results)[np.argsort(order)]


def newest_points(contexts: Sequence[np.ndarray], width: int) -> np.ndarray:
    """The last `width` points of each context, as rows padded on the left with NaN."""
    rows = np.full((len(contexts), width), np.nan, np.float32)
    for row, context in zip(rows, contexts, strict=True):
        kept = context[-width:]
        row[width - len(kept) :] = kept
    return rows
