"""How Moirai cuts crops from windows, and its loss."""

from pathlib import Path

import numpy as np
from torch import Tensor

from mixpick.models.batching import valid_lengths
from mixpick.models.moirai import checkpoint
from mixpick.models.moirai.crops import Crops, Rows, lay_out
from mixpick.models.moirai.mixture import OUTPUTS
from mixpick.models.moirai.network import Moirai
from mixpick.models.moirai.settings import MoiraiNetwork, MoiraiTraining

VERSION = 1
_MOST_TOKENS = 512  # uni2ts's `max_seq_len`.


class MoiraiTrainee:
    cuts_in_threads = True

    def __init__(self, network: MoiraiNetwork, training: MoiraiTraining) -> None:
        for size in training.patch_sizes:
            network.require_patch_size("training.patch_sizes", size)
        self.network = Moirai(network)
        self.network_settings, self.training = network, training
        self.patch_sizes = sorted(set(training.patch_sizes))
        self.shortest_window = self.patch_sizes[0] + 1

    def decays(self, parameter: str) -> bool:
        return parameter.endswith("weight") and "norm" not in parameter

    def _most_tokens(self, length: np.ndarray | int, size: np.ndarray | int) -> np.ndarray:
        points = np.minimum(length, self.training.longest_crop or length)
        return (points // size).clip(2, _MOST_TOKENS)

    def choose_crops(self, windows: np.ndarray, rng: np.random.Generator) -> Crops:
        """One crop of each window, placed within the flattened windows."""
        count, length = windows.shape
        lengths = valid_lengths(windows)
        # Only sizes of which two patches fit, or else the smallest, its second patch padded.
        fitting = np.searchsorted(self.patch_sizes, lengths // 2, side="right")
        size = np.take(self.patch_sizes, rng.integers(np.maximum(fitting, 1)))
        tokens = rng.integers(2, self._most_tokens(lengths, size), endpoint=True)
        spare_patches, spare_points = np.divmod(np.maximum(lengths - tokens * size, 0), size)
        start = rng.integers(spare_patches + 1) * size + rng.integers(spare_points + 1)
        share = rng.uniform(*self.training.predicted_share, count)
        predicted = np.rint(tokens * share).astype(int).clip(1, tokens - 1)
        start += np.arange(count) * length
        return Crops(start, size, tokens - predicted, predicted, np.zeros(count, int))

    def cut(self, windows: np.ndarray, rng: np.random.Generator, memory: int) -> list[Rows]:
        if (lacking := 2 * self.patch_sizes[0] - windows.shape[1]) > 0:
            windows = np.pad(windows, ((0, 0), (0, lacking)), constant_values=np.nan)
        count, length = windows.shape
        crops = self.choose_crops(windows, rng)
        width = int(self._most_tokens(length, self.patch_sizes[0]))
        net = self.network.settings
        floats = 26 * net.width * net.depth + 2 * OUTPUTS * self.patch_sizes[-1]
        needed = 4 * floats * int((crops.context_tokens + crops.predicted_tokens).sum())
        return [
            lay_out(windows.ravel(), crops.select(part), self.patch_sizes, width, 1 / count)
            for part in np.array_split(np.arange(count), min(count, -(-needed // memory)))
        ]

    def loss(self, part: Rows) -> Tensor:
        return (self.network.crop_losses(part) * part.weight).sum()

    def save(self, folder: Path) -> None:
        checkpoint.save(folder, self.network)
