"""How scout cuts examples from windows, and its loss."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from mixpick.models.batching import valid_lengths
from mixpick.models.scout import checkpoint
from mixpick.models.scout.features import LEVELS, describe, load_kernel
from mixpick.models.scout.network import Scout
from mixpick.models.scout.patches import squash, tokenise
from mixpick.models.scout.settings import ScoutNetwork, ScoutTraining

VERSION = 1
_GAPPY_SHARE = 0.1
_SHORTEST_HORIZON = 4
_FURTHEST_TARGET = 1e4
# A forecast's loss is log(1 + pinball / this): proper for ordinary errors, and gentle on freaks.
_PATCH_KNEE, _PERIOD_KNEE = 0.3, 4.0


class Part(NamedTuple):
    """Each forecast is that of a token, or with periods that of an origin."""

    inputs: Tensor
    targets: Tensor
    """(..., steps), in the units of the head's deciles."""
    weights: Tensor
    """Each step's share of its forecast's pinball loss."""
    share: Tensor
    """A forecast's share of the step's loss."""
    origins: tuple[Tensor, ...] = ()
    """With periods: the token of each origin, among all the part's, and its features."""


class ScoutTrainee:
    cuts_in_threads = True

    def __init__(self, network: ScoutNetwork, training: ScoutTraining) -> None:
        self.network = Scout(network)
        self.network_settings, self.training = network, training
        self.shortest_window = 3
        if network.periods:
            load_kernel()  # Now, so that compiling it is no part of a step's time.

    def decays(self, parameter: str) -> bool:
        return parameter.endswith("weight") and "norm" not in parameter

    def cut(self, windows: np.ndarray, rng: np.random.Generator, memory: int) -> list[Part]:
        net = self.network_settings
        rows = self._crop(windows, rng)
        known = np.where(_gaps(rows.shape, rng), np.nan, rows)[:, : -net.patch]
        count, tokens = len(rows), known.shape[1] // net.patch
        floats = tokens * (30 * net.width * net.depth + 80 * net.patch * net.patches_ahead)
        if net.periods:
            ends, leads = self._choose_origins(rows, rng)
            floats += leads[0].size * (2000 + 10 * net.head_width * net.head_depth)
        else:
            known[self._masked_runs(count, tokens, rng).repeat(net.patch, axis=1)] = np.nan
        parts = np.array_split(np.arange(count), min(count, -(-4 * floats * count // memory)))
        if net.periods:
            return [self._at_origins(rows[p], known[p], ends[p], leads[p], count) for p in parts]
        return [self._at_every_token(rows[p], known[p], count) for p in parts]

    def _crop(self, windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Rows of whole patches. Each starts within its first patch, as any context may."""
        patch, (count, length) = self.network_settings.patch, windows.shape
        width = max(2, -(-min(length, self.training.longest_crop) // patch)) * patch
        lengths, padding = valid_lengths(windows), rng.integers(patch, size=(count,))
        starts = np.asarray(rng.integers(np.maximum(lengths - width + padding, 0), endpoint=True))
        rows = np.full((count, width), np.nan)
        for row, window, empty, start in zip(rows, windows, padding, starts, strict=True):
            kept = window[start : start + width - empty]
            row[empty : empty + len(kept)] = kept
        rows[np.isinf(rows)] = np.nan
        return rows

    def _masked_runs(self, count: int, tokens: int, rng: np.random.Generator) -> np.ndarray:
        length = rng.integers(1, max(1, tokens // 2), (count, 1), endpoint=True)
        start = rng.integers(1, np.maximum(tokens - length, 1), endpoint=True)
        chosen = rng.random((count, 1)) < self.training.masked_runs
        return chosen & (start <= np.arange(tokens)) & (np.arange(tokens) < start + length)

    def _choose_origins(
        self, rows: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """How many points each origin knows, (rows, origins), and its (rows, origins, leads)."""
        patch, shape = self.network_settings.patch, (len(rows), self.training.origins)
        lengths = valid_lengths(rows)[:, None]
        # One draw in each equal stretch of a scale on which short contexts take more room.
        places = (np.arange(shape[1]) + rng.random(shape)) / shape[1]
        ends = patch * (1 + (places**2.5 * np.maximum((lengths - 1) // patch, 1)).astype(int))
        longest = np.minimum(lengths - ends, ends).clip(1)
        horizons = np.minimum(
            longest, _SHORTEST_HORIZON * (2 * longest / _SHORTEST_HORIZON) ** rng.random(shape)
        )
        steps = (np.arange(self.training.leads) + rng.random((*shape, 1))) / self.training.leads
        return ends, 1 + (steps * horizons[..., None]).astype(int)

    def _at_every_token(self, rows: np.ndarray, known: np.ndarray, batch: int) -> Part:
        net = self.network_settings
        tokens, steps = tokenise(known, net), net.patch * net.patches_ahead
        padded = np.pad(
            rows[:, net.patch :], ((0, 0), (0, steps - net.patch)), constant_values=np.nan
        )
        future = sliding_window_view(padded, steps, axis=1)[:, :: net.patch]
        # Near steps count for more, since every horizon includes them.
        scored = (~np.isnan(future) & (tokens.scale > 0)) / np.sqrt(np.arange(steps) + 4)
        targets = squash(future - tokens.centre, tokens.scale)
        return _part(tokens.inputs, targets, scored, batch)

    def _at_origins(
        self, rows: np.ndarray, known: np.ndarray, ends: np.ndarray, leads: np.ndarray, batch: int
    ) -> Part:
        net = self.network_settings
        inputs = tokenise(known, net).inputs
        row = np.arange(len(rows)).repeat(ends.shape[1])
        ends, leads = ends.ravel(), leads.reshape(len(row), -1)
        features = describe(known, np.column_stack([row, ends]), leads, net.periods)
        future = rows[row[:, None], ends[:, None] + leads - 1]
        scored = ~np.isnan(future) & (features.scale > 0)
        scaled = (future - features.centre) / np.where(scored, features.scale, np.inf)
        targets = torch.from_numpy(scaled.clip(-_FURTHEST_TARGET, _FURTHEST_TARGET)).float()
        token = row * inputs.shape[1] + ends // net.patch - 1
        origins = tuple(map(torch.from_numpy, (token, features.offsets, features.ratios)))
        return _part(inputs, targets, scored, batch)._replace(origins=origins)

    def deciles(self, part: Part) -> Tensor:
        """Of shape (..., 9, steps), in the units of the part's targets."""
        states = self.network.transformer(part.inputs)
        if not part.origins:
            return self.network.head(states)
        token, *features = part.origins
        return self.network.head(states.flatten(0, 1)[token], *features)

    def loss(self, part: Part) -> Tensor:
        self.network.trained_tokens.fill_(part.inputs.shape[1] + 1)
        deciles, knee = self.deciles(part), _PERIOD_KNEE if part.origins else _PATCH_KNEE
        levels = torch.arange(1, LEVELS + 1, device=deciles.device)[:, None] / (LEVELS + 1)
        errors = part.targets.unsqueeze(-2) - deciles
        slopes = (levels - 0.5 + 0.5 * errors.detach().sign()) * part.weights.unsqueeze(-2)
        pinball = (errors * slopes).sum(dim=(-2, -1)) / LEVELS
        return (pinball / knee).log1p().sum() * part.share

    def save(self, folder: Path) -> None:
        checkpoint.save(folder, self.network)


def _part(inputs: Tensor, targets: Tensor, scored: np.ndarray, batch: int) -> Part:
    weights = scored / np.maximum(scored.sum(axis=-1, keepdims=True), 1e-9)
    share = len(inputs) / batch / scored[..., 0].size
    return Part(
        inputs, targets.nan_to_num(), torch.from_numpy(weights).float(), torch.tensor(share)
    )


def _gaps(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Points to hide, alone or in runs, in a few rows. Generators leave no gaps, and sensors do."""
    hidden = np.zeros(shape, bool)
    for row in np.flatnonzero(rng.random(shape[0]) < _GAPPY_SHARE):
        run = int(32 ** rng.random())
        hidden[row] = (rng.random(shape[1]) < 0.4 * rng.random() ** 2).repeat(run)[: shape[1]]
    return hidden
