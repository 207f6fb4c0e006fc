"""Sampling the forecasts of a user's model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mixpick.errors import MixpickError
from mixpick.models.devices import pick_device, seeded
from mixpick.models.forecaster import SamplingForecaster
from mixpick.models.inference import newest_points
from mixpick.models.own.network import restore
from mixpick.models.settings import SamplingSettings

VERSION = 1
_BATCH = 256  # Fixed, because the model's draws depend on it.
_MOST_BLUR = 1e-4


class OwnForecaster(SamplingForecaster):
    settings: SamplingSettings

    def __init__(self, folder: Path, settings: Mapping[str, Any], device: str) -> None:
        self.settings = SamplingSettings.parse(settings)
        self.device = pick_device(device)
        network, described = restore(folder)
        self.network = network.to(self.device).eval()
        self.context, self._name = described.context, described.implementation

    @torch.no_grad()
    def sample(self, contexts: Sequence[np.ndarray], horizon: int, seed: int) -> np.ndarray:
        pasts = newest_points(contexts, self.context)
        levels = _lost_levels(pasts)
        batches = []
        with seeded(seed, self.device):
            for past in torch.from_numpy(pasts - levels).float().split(_BATCH):
                paths = self.network.forecast(past.to(self.device), horizon, self.settings.samples)
                expected = (len(past), self.settings.samples, horizon)
                if tuple(np.shape(paths)) != expected:
                    raise MixpickError(
                        f"the model {self._name} must forecast (series, samples, horizon) = "
                        f"{expected}, but gave {tuple(np.shape(paths))}"
                    )
                batches.append(torch.as_tensor(paths).float().cpu().numpy())
        return np.concatenate(batches) + levels[:, None]


def _lost_levels(pasts: np.ndarray) -> np.ndarray:
    """A user's network takes float32. This is the least value of each row whose swing that would
    blur, to be taken off first, and 0 for the others: (rows, 1)."""
    pasts = np.where(np.isfinite(pasts), pasts, np.nan)
    lowest, highest = np.fmin.reduce(pasts, axis=1), np.fmax.reduce(pasts, axis=1)
    rounding = np.fmax.reduce(np.abs(pasts - pasts.astype(np.float32)), axis=1)
    blurred = (rounding > _MOST_BLUR * (highest - lowest)) & (highest > lowest)
    return np.where(blurred, lowest, 0)[:, None]
