"""Moirai's encoder for single series, equal in arithmetic to uni2ts's `MoiraiModule`.

It skips what cannot reach the result: other patch sizes' maps, outputs of context tokens, and the
variate bias, which is constant within a single series and cancels in the softmax.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mixpick.models.layers import RMSNorm, is_eager_cpu
from mixpick.models.moirai.crops import Patches, Rows
from mixpick.models.moirai.mixture import COMPONENTS, OUTPUTS, log_density
from mixpick.models.moirai.settings import HEAD_WIDTH, MoiraiNetwork

_NORM_EPSILON = _VARIANCE_FLOOR = 1e-5
_ROTARY_BASE = 10_000
# A jump after a flat context can be any number of deviations, and its square must fit float32.
_LARGEST_SCALED = 1e9


class Scaling(NamedTuple):
    """Each crop's mean and standard deviation over its observed context, in float64."""

    mean: Tensor
    deviation: Tensor

    @classmethod
    def of(cls, rows: Rows) -> "Scaling":
        count = total = squares = torch.zeros_like(rows.weight, dtype=torch.float64)
        contexts = [
            (part.values.double(), part.values.isfinite(), part.crop) for part in rows.context
        ]
        for values, observed, crop in contexts:
            count = count.index_add(0, crop, observed.sum(1, dtype=torch.float64))
            total = total.index_add(0, crop, values.where(observed, 0).sum(1))
        mean = total / count.clamp(min=1)
        for values, observed, crop in contexts:
            centred = (values - mean[crop, None]).where(observed, 0)
            squares = squares.index_add(0, crop, centred.square().sum(1))
        return cls(mean, (squares / (count - 1).clamp(min=1) + _VARIANCE_FLOOR).sqrt())

    def apply(self, patches: Patches) -> Tensor:
        """Scaled values. As upstream, a missing point is a zero *before* scaling."""
        centred = patches.values.nan_to_num(0, 0, 0) - self.mean[patches.crop, None]
        scaled = centred / self.deviation[patches.crop, None]
        return scaled.clamp(-_LARGEST_SCALED, _LARGEST_SCALED).float()


def _rotate(x: Tensor, turn: Tensor) -> Tensor:
    """Turn adjacent pairs of `x` by the angles whose (cosine, sine) pairs `turn` holds."""
    pairs = x.unflatten(-1, (-1, 2))
    if is_eager_cpu(x):  # One pass, but complex numbers do not compile.
        return torch.view_as_real(
            torch.view_as_complex(pairs) * torch.view_as_complex(turn)
        ).flatten(-2)
    (a, b), (cos, sin) = pairs.unbind(-1), turn.unbind(-1)
    return torch.stack([a * cos - b * sin, a * sin + b * cos], -1).flatten(-2)


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = -(-(8 * width // 3) // 8) * 8
        self.attention_norm = RMSNorm(width, epsilon=_NORM_EPSILON)
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.query_norm = RMSNorm(HEAD_WIDTH, epsilon=_NORM_EPSILON)
        self.key_norm = RMSNorm(HEAD_WIDTH, epsilon=_NORM_EPSILON)
        self.variate_bias = nn.Parameter(torch.randn(2, width // HEAD_WIDTH), requires_grad=False)
        self.attention_out = nn.Linear(width, width, bias=False)
        self.feed_norm = RMSNorm(width, epsilon=_NORM_EPSILON)
        self.feed_gate = nn.Linear(width, hidden, bias=False)
        self.feed_in = nn.Linear(width, hidden, bias=False)
        self.feed_out = nn.Linear(hidden, width, bias=False)

    def forward(self, x: Tensor, visible: Tensor, turn: Tensor, wanted: Tensor | None) -> Tensor:
        """`x` is (slots, width). Past attention only the `wanted` slots go on, if named."""
        projected = self.query_key_value(self.attention_norm(x))
        query, key, value = projected.view(*turn.shape[:2], 3, -1, HEAD_WIDTH).unbind(2)
        query, key = _rotate(self.query_norm(query), turn), _rotate(self.key_norm(key), turn)
        mixed = functional.scaled_dot_product_attention(
            query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2), visible
        )
        mixed = mixed.transpose(1, 2).reshape(x.shape)
        if wanted is not None:
            x, mixed = x.index_select(0, wanted), mixed.index_select(0, wanted)
        x = x + self.attention_out(mixed)
        normed = self.feed_norm(x)
        return x + self.feed_out(functional.silu(self.feed_gate(normed)) * self.feed_in(normed))


class Moirai(nn.Module):
    frequencies: Tensor
    live_outputs: Tensor

    def __init__(self, net: MoiraiNetwork) -> None:
        super().__init__()
        self.settings = net
        sizes = torch.tensor(net.patch_sizes)[:, None]
        widest = max(net.patch_sizes)

        def uniform(*shape: int) -> Tensor:
            return torch.empty(len(sizes), *shape).uniform_(-1, 1)

        live_inputs = (torch.arange(widest) < sizes) * sizes**-0.5
        self.input_weight = nn.Parameter(uniform(net.width, widest) * live_inputs[:, None])
        self.input_bias = nn.Parameter(uniform(net.width) * sizes**-0.5)
        self.mask_vector = nn.Parameter(torch.randn(1, net.width))
        self.layers = nn.ModuleList(Layer(net.width) for _ in range(net.depth))
        self.norm = RMSNorm(net.width, epsilon=_NORM_EPSILON)

        # uni2ts stores each output as a block of `widest` rows, but keeps the first 4p rows of the
        # logits' map as a whole. So at small patch sizes p, some logits are only learned biases.
        logit_rows = torch.arange(COMPONENTS * widest) < COMPONENTS * sizes
        other_rows = (torch.arange(widest) < sizes).repeat(1, OUTPUTS - COMPONENTS)
        live = torch.cat([logit_rows, other_rows], 1).float()
        self.register_buffer("live_outputs", live, persistent=False)
        bound = live * net.width**-0.5
        self.output_weight = nn.Parameter(uniform(OUTPUTS * widest, net.width) * bound[..., None])
        self.output_bias = nn.Parameter(uniform(OUTPUTS * widest) * bound)

        turned = HEAD_WIDTH // 4  # Pairs: only the first half of a head is rotated.
        frequencies = functional.pad(_ROTARY_BASE ** (-torch.arange(turned) / turned), (0, turned))
        self.register_buffer("frequencies", frequencies, persistent=False)

    def _input_map(self, scaled: Tensor) -> Tensor:
        size = scaled.shape[1]
        index = self.settings.patch_sizes.index(size)
        return functional.linear(scaled, self.input_weight[index, :, :size], self.input_bias[index])

    def _output_map(self, states: Tensor, size: int) -> Tensor:
        index = self.settings.patch_sizes.index(size)
        weight, bias, live = (
            stored[index].unflatten(0, (OUTPUTS, -1))[:, :size].flatten(0, 1)
            for stored in (self.output_weight, self.output_bias, self.live_outputs)
        )
        raw = functional.linear(states, weight * live[:, None], bias).float()
        return raw.unflatten(1, (OUTPUTS, size)).transpose(0, 1).contiguous()

    def forward(self, rows: Rows, scaling: Scaling) -> list[Tensor]:
        """For each of `rows.predicted`, the mixture's raw numbers: (12, tokens, patch size)."""
        inputs = torch.cat([self._input_map(scaling.apply(part)) for part in rows.context])
        x = self.mask_vector.expand(rows.owner.numel(), -1)
        x = x.index_copy(0, torch.cat([part.slot for part in rows.context]), inputs.float())
        visible = (rows.owner[:, :, None] == rows.owner[:, None])[:, None]
        angles = rows.position[:, :, None, None] * self.frequencies
        turn = torch.stack([angles.cos(), angles.sin()], -1)
        wanted = torch.cat([part.slot for part in rows.predicted])
        for index, layer in enumerate(self.layers, start=1):
            x = layer(x, visible, turn, wanted if index == len(self.layers) else None)
        states = self.norm(x).split([len(part.slot) for part in rows.predicted])
        return [
            self._output_map(state, part.values.shape[1])
            for state, part in zip(states, rows.predicted, strict=True)
        ]

    def crop_losses(self, rows: Rows) -> Tensor:
        """Each crop's mean negative log-likelihood over its observed predicted points, or 0."""
        scaling = Scaling.of(rows)
        total = count = torch.zeros_like(rows.weight)
        for raw, part in zip(self(rows, scaling), rows.predicted, strict=True):
            observed = part.values.isfinite()
            density = log_density(raw, scaling.apply(part).where(observed, 0)).where(observed, 0)
            total = total.index_add(0, part.crop, density.sum(1))
            count = count.index_add(0, part.crop, observed.sum(1, dtype=torch.float32))
        return (count * scaling.deviation.log().float() - total) / count.clamp(min=1)
