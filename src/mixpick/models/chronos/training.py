"""How Chronos cuts examples from windows, and its loss."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor
from torch.nn import functional

from mixpick.models.batching import valid_lengths
from mixpick.models.chronos import checkpoint
from mixpick.models.chronos.network import T5
from mixpick.models.chronos.settings import ChronosNetwork, ChronosTraining
from mixpick.models.chronos.tokens import MISSING, encode, scales, spans

VERSION = 1
# A large step is split even if it would fit, or its short examples would be padded to the longest.
_LARGE_STEP_BYTES, _FEWEST_PARTS, _WIDTH_STEP = 2**32, 6, 16


class Examples(NamedTuple):
    context: Tensor
    """Tokens of shape (rows, up to context + 1), without the padding that all rows share."""
    labels: Tensor
    """Tokens of shape (rows, horizon + 1)."""
    weight: Tensor
    """One over the number of labels in the whole step."""


class ChronosTrainee:
    cuts_in_threads = True

    def __init__(self, network: ChronosNetwork, training: ChronosTraining) -> None:
        self.network = T5(network, training.initial_scale)
        self.network_settings, self.training = network, training
        self.shortest_window = 2

    def decays(self, parameter: str) -> bool:
        return "norm" not in parameter and "bias" not in parameter

    def split(self, windows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each window's context and labels, as values with NaN for padding and dropped points."""
        net, count = self.network.settings, len(windows)
        lengths = valid_lengths(windows)
        # A window too short for `min_past` and a whole horizon is split as near to that as it can.
        earliest = np.minimum(self.training.min_past, np.maximum(1, lengths // 2))
        earliest[lengths >= self.training.min_past + net.horizon] = self.training.min_past
        splits = rng.integers(earliest, np.maximum(earliest, lengths - net.horizon), endpoint=True)
        padded = np.pad(windows, ((0, 0), (net.context, net.horizon)), constant_values=np.nan)
        examples = sliding_window_view(padded, net.context + net.horizon, axis=1)
        examples = examples[np.arange(count), splits]
        rates = rng.uniform(0, self.training.max_missing, (count, 1))
        examples[rng.random(examples.shape, np.float32) < rates] = np.nan
        return examples[:, : net.context], examples[:, net.context :]

    def cut(self, windows: np.ndarray, rng: np.random.Generator, memory: int) -> list[Examples]:
        net = self.network.settings
        past, future = self.split(windows, rng)
        scale = scales(past)
        context, labels = encode(past, scale, net), encode(future, scale, net)
        lengths = spans(context)
        order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths > 1)]
        weight = torch.tensor(1 / max(1, int((labels[order] != MISSING).sum())))
        parts = []
        large = len(order) * self._bytes_per_example(net.context) > _LARGE_STEP_BYTES
        most_rows = -(-len(order) // _FEWEST_PARTS) if large else len(order)
        while len(order):
            tokens = int(lengths[order[0]])
            size = max(1, memory // self._bytes_per_example(tokens))
            if large and size >= most_rows:  # A GPU, whose compiler is quickest with few shapes.
                tokens = 1 + min(net.context, -(-(tokens - 1) // _WIDTH_STEP) * _WIDTH_STEP)
            rows, order = np.split(order, [min(size, most_rows)])
            trimmed = torch.from_numpy(context[rows, -tokens:])
            parts.append(Examples(trimmed, torch.from_numpy(labels[rows]), weight))
        return parts

    def _bytes_per_example(self, tokens: int) -> int:
        net = self.network.settings
        per_token = 8 * net.width + 8 * net.heads * net.head_width + 3 * net.feed_forward
        layers = net.depth * (tokens + net.horizon) * (per_token + 3 * net.heads * tokens)
        return 4 * (layers + 3 * net.horizon * net.vocabulary)

    def loss(self, part: Examples) -> Tensor:
        logits = self.network(part.context, part.labels, self.training.dropout).flatten(0, 1)
        total = functional.cross_entropy(
            logits.float(), part.labels.flatten(), ignore_index=MISSING, reduction="sum"
        )
        return total * part.weight

    def save(self, folder: Path) -> None:
        checkpoint.save(folder, self.network, self.training)
