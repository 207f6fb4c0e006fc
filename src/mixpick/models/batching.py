"""Array plumbing that both models use to form batches."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

FLOAT32_MAX = float(np.finfo(np.float32).max)


def map_tensors(function: Callable[[torch.Tensor], torch.Tensor], nest: Any) -> Any:
    """Apply `function` to each tensor in nested tuples, named or not."""
    if isinstance(nest, torch.Tensor):
        return function(nest)
    if isinstance(nest, tuple):
        items = [map_tensors(function, item) for item in nest]
        return type(nest)(*items) if hasattr(nest, "_fields") else tuple(items)
    return nest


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


def valid_lengths(windows: np.ndarray) -> np.ndarray:
    """Each window's length without the NaN that pad it on the right."""
    lengths = np.full(len(windows), windows.shape[1])
    padded = np.flatnonzero(np.isnan(windows[:, -1]))
    positions = np.arange(1, windows.shape[1] + 1)
    lengths[padded] = (~np.isnan(windows[padded]) * positions).max(axis=1)
    return lengths
