"""A model of one's own: an MLP over patches, which gives each point a Laplace distribution."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Laplace


class PatchMLP(nn.Module):
    def __init__(self, context: int, horizon: int = 48, patch: int = 8, width: int = 128) -> None:
        super().__init__()
        self.context, self.horizon = context, horizon
        self.layers = nn.Sequential(
            nn.Unflatten(1, (context // patch, patch)),
            nn.Linear(patch, 2 * patch),
            nn.Flatten(),
            nn.Linear(2 * context, width),
            nn.GELU(),
            nn.Linear(width, 2 * horizon),
        )

    def batch(self, windows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One example from each window, split anywhere in the part that has values."""
        valid = np.isfinite(windows).cumsum(axis=1).argmax(axis=1) + 1
        split = rng.integers(valid // 8, np.maximum(valid - 1, 1))[:, None] + 1
        padded = np.pad(windows, [(0, 0), (self.context, self.horizon)], constant_values=np.nan)
        cut = np.take_along_axis(padded, split + np.arange(self.context + self.horizon), axis=1)
        return cut[:, : self.context], cut[:, self.context :]

    def predict(self, past: Tensor) -> tuple[Laplace, Tensor, Tensor]:
        """The distribution of the scaled future, and the level and spread that scale it."""
        level = past.nanmean(1, keepdim=True).nan_to_num()
        spread = (past - level).abs().nanmean(1, keepdim=True).nan_to_num()
        spread = spread + 1e-3 * level.abs() + 1e-6
        middle, scale = self.layers(((past - level) / spread).nan_to_num()).float().chunk(2, dim=1)
        return Laplace(middle, nn.functional.softplus(scale) + 1e-2, False), level, spread

    def loss(self, past: Tensor, future: Tensor) -> Tensor:
        distribution, level, spread = self.predict(past)
        scaled = ((future - level) / spread).nan_to_num().clamp(-20, 20)
        return -distribution.log_prob(scaled)[future.isfinite()].mean()

    def forecast(self, past: Tensor, horizon: int, samples: int) -> Tensor:
        blocks = []
        for _ in range(0, horizon, self.horizon):
            distribution, level, spread = self.predict(past)
            blocks.append((level + spread * distribution.sample((samples,))).transpose(0, 1))
            past = torch.cat([past, level + spread * distribution.loc], 1)[:, -self.context :]
        return torch.cat(blocks, 2)[..., :horizon]
