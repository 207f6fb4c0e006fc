"""A user's model as the training loop sees it."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mixpick.errors import MixpickError
from mixpick.models.own.network import build, save
from mixpick.models.own.settings import OwnNetwork
from mixpick.models.settings import TrainingSettings

VERSION = 1


class OwnTrainee:
    shortest_window = 2

    def __init__(self, network: OwnNetwork, training: TrainingSettings) -> None:
        self.network = build(network)
        self.network_settings, self.training = network, training
        self._label = f"the model {network.implementation}"

    def decays(self, parameter: str) -> bool:
        return self.network.get_parameter(parameter).ndim > 1

    def cut(self, windows: np.ndarray, rng: np.random.Generator, memory: int) -> list[tuple]:
        batch = self.network.batch(windows, rng)
        if not isinstance(batch, tuple):
            raise MixpickError(f"{self._label}: batch must return a tuple of arrays")
        return [tuple(map(torch.as_tensor, batch))]

    def loss(self, part: tuple) -> Tensor:
        loss = self.network.loss(*part)
        if not isinstance(loss, Tensor) or loss.ndim:
            raise MixpickError(f"{self._label}: loss must return a tensor of one number")
        return loss

    def save(self, folder: Path) -> None:
        save(folder, self.network, self.network_settings)
