"""Sampling Moirai's forecasts: one pass for any horizon."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mixpick.errors import MixpickError
from mixpick.models.batching import FLOAT32_MAX, map_tensors
from mixpick.models.devices import pick_device, seeded, working_memory
from mixpick.models.forecaster import SamplingForecaster
from mixpick.models.inference import in_batches, newest_points, precision_of
from mixpick.models.moirai import checkpoint, mixture, sampling
from mixpick.models.moirai.crops import Crops, Rows, lay_out
from mixpick.models.moirai.gaps import fill_patches
from mixpick.models.moirai.network import Scaling
from mixpick.models.moirai.settings import HEAD_WIDTH, MoiraiForecast

VERSION = 1
_DRAWS_AT_ONCE = 2**22


class MoiraiForecaster(SamplingForecaster):
    settings: MoiraiForecast

    def __init__(self, folder: Path, settings: Mapping[str, Any], device: str) -> None:
        self.device = pick_device(device)
        self.network = checkpoint.load(folder).to(self.device).requires_grad_(False)
        sizes = self.network.settings.patch_sizes
        only_size = {"patch_size": sizes[0]} if len(sizes) == 1 else {}
        self.settings = MoiraiForecast.parse({**only_size, **settings})
        if self.settings.patch_size not in ("auto", *sizes):
            raise MixpickError(
                f"patch_size is {self.settings.patch_size}, but {folder} has only {list(sizes)}"
            )
        self.context = self.settings.context
        if self.settings.patch_size == "auto":  # The choice reads one horizon more.
            self.context = self.settings.most_points(self.network.settings)

    def sample(self, contexts: Sequence[np.ndarray], horizon: int, seed: int) -> np.ndarray:
        self.settings.require_room(self.network.settings, horizon)
        if self.settings.patch_size == "auto":
            sizes = np.take(
                self.network.settings.patch_sizes, self.misfits(contexts, horizon).argmin(0)
            )
        else:
            sizes = np.full(len(contexts), self.settings.patch_size)
        precision = precision_of(contexts)
        paths = np.empty((len(contexts), self.settings.samples, horizon), precision)
        with seeded(seed, self.device):
            for size in np.unique(sizes):
                rows = np.flatnonzero(sizes == size)
                # Sampled apart from the network's batches, whose size then changes no draw.
                for part in np.array_split(rows, -(-len(rows) // self._series_at_once(horizon))):
                    outputs = self.outputs([contexts[row] for row in part], horizon, int(size))
                    paths[part] = self._draw(outputs)
        return paths

    def _series_at_once(self, horizon: int) -> int:
        return max(1, _DRAWS_AT_ONCE // (self.settings.samples * horizon))

    def _draw(self, outputs: np.ndarray) -> np.ndarray:
        on_device = torch.from_numpy(outputs).to(self.device).transpose(0, 1)
        raw, (mean, deviation) = on_device.split([mixture.OUTPUTS, 2])
        draws = sampling.sample(raw, self.settings.samples) * deviation + mean
        return draws.clamp(-FLOAT32_MAX, FLOAT32_MAX).transpose(0, 1).cpu().numpy()

    def outputs(self, contexts: Sequence[np.ndarray], horizon: int, size: int) -> np.ndarray:
        """Each future point's twelve raw numbers, mean and deviation: (series, 14, horizon)."""
        width = self.settings.context
        series = np.pad(
            newest_points(contexts, width), ((0, 0), (0, horizon)), constant_values=np.nan
        )

        def predict(rows: Rows) -> torch.Tensor:
            scaling = Scaling.of(rows)
            (raw,) = self.network(rows, scaling)
            raw = raw.view(mixture.OUTPUTS, len(rows.weight), -1)[..., :horizon]
            constants = torch.stack(scaling)[..., None].expand(-1, -1, horizon)
            return torch.cat([raw.double(), constants]).transpose(0, 1)

        padding = np.array([max(0, width - len(context)) for context in contexts])
        return self._run(predict, series, padding, size)

    def misfits(self, contexts: Sequence[np.ndarray], horizon: int) -> np.ndarray:
        """Each patch size's loss on the last `horizon` known points: (patch sizes, series)."""
        series = newest_points(contexts, self.settings.context + horizon)
        padding = np.array([max(0, series.shape[1] - max(1, len(past))) for past in contexts])
        sizes = self.network.settings.patch_sizes
        return np.stack(
            [self._run(self.network.crop_losses, series, padding, size) for size in sizes]
        )

    @torch.no_grad()
    def _run(
        self,
        apply: Callable[[Rows], torch.Tensor],
        series: np.ndarray,
        padding: np.ndarray,
        size: int,
    ) -> np.ndarray:
        """Apply the network to rows of context and future that begin with `padding`."""
        context = self.settings.context
        before, after = -context % size, (context - series.shape[1]) % size
        series = np.pad(series, ((0, 0), (before, after)), constant_values=np.nan)
        split, tokens = (before + context) // size, series.shape[1] // size
        padding = before + padding
        if self.settings.gaps != "zero":
            padding = fill_patches(series[:, : split * size], padding, size)
        first = padding // size
        # As upstream, positions count from the first patch in which anything was observed.
        observed = np.isfinite(series[:, : split * size])
        origin = np.where(observed.any(axis=1), observed.argmax(axis=1) // size, split - 1)
        crops = Crops(
            start=(np.arange(len(series)) * tokens + first) * size,
            patch_size=np.full(len(series), size),
            context_tokens=np.maximum(split - first, 0),
            predicted_tokens=tokens - np.maximum(split, first),
            origin=origin - first,
        )

        def work(rows: np.ndarray) -> np.ndarray:
            width = int(tokens - first[rows].min())
            batch = lay_out(series.ravel(), crops.select(rows), [size], width)
            return apply(map_tensors(lambda tensor: tensor.to(self.device), batch)).cpu().numpy()

        net = self.network.settings
        floats = 64 * net.width + 8 * mixture.OUTPUTS * size + net.width // HEAD_WIDTH * tokens
        batch_size = working_memory(self.device) // (4 * floats * int(tokens - first.min()))
        return in_batches(work, np.argsort(first, kind="stable"), batch_size)
