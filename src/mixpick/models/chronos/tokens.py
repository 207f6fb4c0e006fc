"""Chronos's tokens: values over their context's mean size, rounded to evenly spaced bins."""

import numpy as np

from mixpick.models.batching import FLOAT32_MAX
from mixpick.models.chronos.settings import ChronosNetwork

MISSING, END = 0, 1
FIRST_BIN = 3


def scales(contexts: np.ndarray) -> np.ndarray:
    """Each row's mean absolute value, or 1 where that is zero or nothing is observed: (rows, 1)."""
    observed = np.isfinite(contexts)
    total = np.where(observed, np.abs(contexts), 0).sum(axis=1, keepdims=True, dtype=np.float64)
    return np.where(total > 0, total / np.maximum(observed.sum(axis=1, keepdims=True), 1), 1.0)


def _bin_width(network: ChronosNetwork) -> float:
    return 2 * network.value_limit / (network.vocabulary - FIRST_BIN - 1)


def encode(values: np.ndarray, scale: np.ndarray, network: ChronosNetwork) -> np.ndarray:
    """Tokens for rows of values, each closed by END: shape (rows, points + 1)."""
    width = _bin_width(network)
    bins = values * (1 / (scale * width)) + (network.value_limit / width + FIRST_BIN + 0.5)
    bins = bins.clip(FIRST_BIN, network.vocabulary - 1)
    tokens = np.full((len(values), values.shape[1] + 1), END)
    tokens[:, :-1] = np.where(np.isfinite(values), bins, MISSING)  # The cast rounds down.
    return tokens


def decode(tokens: np.ndarray, scale: np.ndarray, network: ChronosNetwork) -> np.ndarray:
    """The centres of the tokens' bins. A special token stands for the lowest bin, as upstream."""
    centres = np.maximum(tokens - FIRST_BIN, 0) * _bin_width(network) - network.value_limit
    return (centres * scale).clip(-FLOAT32_MAX, FLOAT32_MAX).astype(np.float32)


def spans(tokens: np.ndarray) -> np.ndarray:
    """Each row's length from its first token that is not missing. What lies before is padding."""
    return tokens.shape[1] - (tokens != MISSING).argmax(axis=1)
