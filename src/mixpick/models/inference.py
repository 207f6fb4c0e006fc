"""Array plumbing for forecasts. It is apart from training's, so that an edit retrains nothing."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from mixpick.errors import MixpickError

MOST_ROWS = 65_535  # The largest batch that every CUDA attention kernel can launch.


def in_batches(
    work: Callable[[np.ndarray], np.ndarray], order: np.ndarray, size: int
) -> np.ndarray:
    """Call `work` on runs of `order`, a permutation, and return its rows in their own order.

    The batch is halved whenever the device runs out of memory.
    """
    results: list[np.ndarray] = []
    done, size = 0, min(max(1, size), MOST_ROWS)
    while done < len(order):
        try:
            results.append(work(order[done : done + size]))
            done += len(results[-1])
        except torch.OutOfMemoryError as error:
            if size == 1:
                raise MixpickError(
                    "the GPU has too little free memory to forecast even one series: "
                    "lower forecast.samples, or use a GPU with more"
                ) from error
            size //= 2
    return np.concatenate(results)[np.argsort(order)]


def precision_of(contexts: Sequence[np.ndarray]) -> type:
    """float32 if all contexts are. Others keep float64 until they are scaled."""
    single = all(np.asarray(context).dtype == np.float32 for context in contexts)
    return np.float32 if single else np.float64


def newest_points(contexts: Sequence[np.ndarray], width: int) -> np.ndarray:
    """The last `width` points of each context, as rows padded on the left with NaN."""
    rows: np.ndarray = np.full((len(contexts), width), np.nan, precision_of(contexts))
    for row, context in zip(rows, contexts, strict=True):
        kept = context[-width:]
        row[width - len(kept) :] = kept
    return rows
