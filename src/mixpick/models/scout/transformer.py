"""A causal transformer over tokens, with rotary positions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mixpick.models.layers import RMSNorm
from mixpick.models.scout.patches import input_size
from mixpick.models.scout.settings import ScoutNetwork

EPSILON = 1e-6
_SLOWEST_TURN = 300.0  # Tokens in which the slowest pair of a head turns by about one radian.


class FeedForward(nn.Module):
    """A residual gated layer, which starts as the identity."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = RMSNorm(width, EPSILON)
        self.gate = nn.Linear(width, hidden)
        self.up = nn.Linear(width, hidden)
        self.down = nn.Linear(hidden, width, bias=False)
        nn.init.zeros_(self.down.weight)

    def forward(self, x: Tensor) -> Tensor:
        unit = self.norm(x)
        return x + self.down(functional.silu(self.gate(unit)) * self.up(unit))


class Layer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = RMSNorm(width, EPSILON)
        self.query_key = nn.Linear(width, 2 * width)
        self.value = nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.out.weight)
        self.feed = FeedForward(width, 2 * width)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        unit = self.norm(x)
        value = self.value(unit).unflatten(2, (self.heads, -1)).transpose(1, 2)
        both = self.query_key(unit).unflatten(2, (2 * self.heads, -1))
        turned = (both * cos + both.roll(both.shape[3] // 2, 3) * sin).to(value.dtype)
        query, key = turned.transpose(1, 2).chunk(2, dim=1)
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        return self.feed(x + self.out(mixed.transpose(1, 2).flatten(2)))


class Transformer(nn.Module):
    rates: Tensor

    def __init__(self, settings: ScoutNetwork) -> None:
        super().__init__()
        self.embedding = nn.Linear(input_size(settings), settings.width)
        self.layers = nn.ModuleList(
            Layer(settings.width, settings.heads) for _ in range(settings.depth)
        )
        self.norm = RMSNorm(settings.width, EPSILON)
        pairs = settings.width // settings.heads // 2
        rates = _SLOWEST_TURN ** -(torch.arange(pairs) / pairs)
        self.register_buffer("rates", torch.cat([-rates, rates]), persistent=False)

    def forward(self, inputs: Tensor) -> Tensor:
        """From (series, tokens, inputs) to (series, tokens, width)."""
        angles = torch.arange(inputs.shape[1], device=inputs.device)[:, None, None] * self.rates
        cos, sin = angles.cos(), angles.sin()
        x = self.embedding(inputs).float()
        for layer in self.layers:
            x = layer(x, cos, sin)
        return self.norm(x)
