"""Sampling Chronos's forecasts. All paths of a series share its encoding, keys and values."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mixpick.models.chronos import checkpoint
from mixpick.models.chronos.network import T5, attend
from mixpick.models.chronos.sampling import draw_tokens
from mixpick.models.chronos.settings import ChronosForecast
from mixpick.models.chronos.tokens import END, MISSING, decode, encode, scales, spans
from mixpick.models.devices import autocast, pick_device, working_memory
from mixpick.models.forecaster import SamplingForecaster
from mixpick.models.inference import MOST_ROWS, in_batches, newest_points

VERSION = 1


class Decoding:
    """Steps the decoder through `paths` continuations of each context, with a fixed cache."""

    def __init__(self, network: T5, context: Tensor, paths: int, steps: int) -> None:
        net = network.settings
        self.network = network
        self.memories = [
            [part.contiguous() for part in memory] for memory in network.memories(context)
        ]
        self.bias = network.decoder.position_bias(steps)
        shape = (net.depth, 2, len(context) * paths, net.heads, steps, net.head_width)
        self.cache = self.memories[0][0].new_empty(shape)
        self.step = 0

    def _attend_own_path(self, cache: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        # The layers take a series' paths for its tokens. Only here must each keep to itself.
        series, heads, paths, width = query.shape
        query, key, value = (x.transpose(1, 2).flatten(0, 1) for x in (query, key, value))
        cache[0, :, :, self.step], cache[1, :, :, self.step] = key, value
        seen = self.step + 1
        bias = self.bias[None, :, self.step : seen, :seen]
        mixed = attend(query[:, :, None], cache[0, :, :, :seen], cache[1, :, :, :seen], bias)
        return mixed.reshape(series, paths, heads, width).transpose(1, 2)

    def next_logits(self, tokens: Tensor) -> Tensor:
        """Feed each path its latest token (series, paths); get (series, paths, vocabulary)."""
        x = self.network.embed(tokens)
        for layer, memory, cache in zip(
            self.network.decoder.layers, self.memories, self.cache, strict=True
        ):
            x = layer(x, partial(self._attend_own_path, cache), 0.0, memory)
        self.step += 1
        return self.network.logits(x)


class ChronosForecaster(SamplingForecaster):
    settings: ChronosForecast
    mixed_precision = True
    """On a GPU. The crosscheck turns it off, since upstream forecasts in fp32."""

    def __init__(self, folder: Path, settings: Mapping[str, Any], device: str) -> None:
        self.settings = ChronosForecast.parse(settings)
        self.device = pick_device(device)
        self.network = checkpoint.load(folder).to(self.device).requires_grad_(False)
        self.context = self.network.settings.context

    def sample(self, contexts: Sequence[np.ndarray], horizon: int, seed: int) -> np.ndarray:
        net, paths = self.network.settings, self.settings.samples
        past = newest_points(contexts, self.context)
        rng = np.random.default_rng(seed)
        blocks: list[np.ndarray] = []
        for start in range(0, horizon, net.horizon):
            if blocks:  # Like upstream, go on from the lower median of the paths.
                median = np.sort(blocks[-1], axis=1)[:, (paths - 1) // 2]
                past = np.hstack([past, median])[:, -self.context :]
            steps = min(net.horizon, horizon - start)
            # Drawn ahead, so that batching cannot change which number a path gets.
            blocks.append(self._block(past, rng.random((len(past), paths, steps), np.float32)))
        return np.concatenate(blocks, axis=2)

    def _block(self, past: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
        net = self.network.settings
        _, paths, steps = uniforms.shape
        scale = scales(past)
        context = encode(past, scale, net)
        lengths = spans(context)

        def continue_rows(rows: np.ndarray) -> np.ndarray:
            tokens = self._draw(context[rows, -lengths[rows].max() :], uniforms[rows])
            return np.where(
                tokens == END, np.float32("nan"), decode(tokens, scale[rows, None], net)
            )

        longest = int(lengths.max())
        per_token = 2 * net.depth * net.heads * net.head_width  # Keys and values.
        encoding = longest * (net.heads * longest + 2 * net.feed_forward)
        decoding = paths * (steps * per_token + net.vocabulary + 2 * net.feed_forward)
        floats = longest * per_token + max(encoding, decoding)
        size = min(working_memory(self.device) // (4 * floats), MOST_ROWS // paths)
        return in_batches(continue_rows, np.argsort(lengths, kind="stable"), size)

    @torch.no_grad()
    def _draw(self, context: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
        series, paths, steps = uniforms.shape
        draws = torch.from_numpy(uniforms).to(self.device)
        tokens = [torch.full((series, paths), MISSING, device=self.device)]
        with autocast(self.device) if self.mixed_precision else nullcontext():
            decoding = Decoding(
                self.network, torch.from_numpy(context).to(self.device), paths, steps
            )
            for step in range(steps):
                logits = decoding.next_logits(tokens[-1])
                tokens.append(draw_tokens(logits, draws[..., step], self.settings))
        return torch.stack(tokens[1:], dim=-1).cpu().numpy()
