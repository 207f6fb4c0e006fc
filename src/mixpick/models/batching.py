"""Array plumbing that both models use to form batches."""

from collections.abc import Callable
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


def valid_lengths(windows: np.ndarray) -> np.ndarray:
    """Each window's length without the NaN that pad it on the right."""
    lengths = np.full(len(windows), windows.shape[1])
    padded = np.flatnonzero(np.isnan(windows[:, -1]))
    positions = np.arange(1, windows.shape[1] + 1)
    lengths[padded] = (~np.isnan(windows[padded]) * positions).max(axis=1)
    return lengths
