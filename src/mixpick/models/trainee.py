"""What a model supplies to be trained: how windows become a batch, and a loss."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from mixpick.models.settings import TrainingSettings
from mixpick.settings import Settings


class Trainee(Protocol):
    """A model as the training loop sees it. It is built from its settings, with random weights.

    One that sets `cuts_in_threads = True` has `cut` called for several steps at once on a GPU.
    """

    @property
    def network(self) -> torch.nn.Module: ...

    @property
    def network_settings(self) -> Settings: ...

    @property
    def training(self) -> TrainingSettings: ...

    @property
    def shortest_window(self) -> int:
        """A window needs this many points to teach anything."""

    def decays(self, parameter: str) -> bool:
        """Whether weight decay applies to the parameter of this name."""

    def cut(self, windows: np.ndarray, rng: np.random.Generator, memory: int) -> Sequence[Any]:
        """One step's examples from `windows` (count, length), in parts that fit `memory` bytes.

        A part is a nest of tuples of tensors. Only the split may depend on `memory`.
        """

    def loss(self, part: Any) -> torch.Tensor:
        """This part's share of the step's loss: the shares of all parts add up to it."""

    def save(self, folder: Path) -> None:
        """Write the weights in the upstream library's format."""
