"""What a model supplies: how windows become a batch, a loss, and a forecast."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from mixpick.models.settings import ForecastSettings, TrainingSettings
from mixpick.settings import Settings


class Trainee(Protocol):
    """A model as the training loop sees it. It is built from its settings, with random weights."""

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


class Forecaster(Protocol):
    """A trained model. It is built from its folder, forecast settings and a device."""

    @property
    def settings(self) -> ForecastSettings: ...

    @property
    def context(self) -> int:
        """Only this many of the newest points are read."""

    def sample(self, contexts: Sequence[np.ndarray], horizon: int, seed: int) -> np.ndarray:
        """Paths of shape (len(contexts), samples, horizon). Contexts are 1-d and may hold NaN."""
