"""The T5 encoder and decoder, equal in arithmetic to transformers' but quicker to load and run."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from mixpick.models.chronos.settings import ChronosNetwork
from mixpick.models.chronos.tokens import MISSING
from mixpick.models.layers import RMSNorm, dropout, is_eager_cpu

BUCKETS, MAX_DISTANCE, NORM_EPSILON = 32, 128, 1e-6
# A fused kernel rounds a mask in proportion to its size, and a huge one then overflows to NaN.
_MASKED = -(2.0**24)

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Self-attention: queries, keys and values, each (rows, heads, tokens, head width)."""


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, rate: float = 0.0) -> Tensor:
    """Attention with an additive bias and dropout. T5 does not scale its scores."""
    if is_eager_cpu(query) and (rate or bias.requires_grad):  # Neither has a fused CPU kernel.
        return dropout((query @ key.mT).add_(bias).softmax(-1), rate) @ value
    return functional.scaled_dot_product_attention(
        query, key, value, bias.to(query.dtype), dropout_p=rate, scale=1.0
    )


def missing_bias(tokens: Tensor) -> Tensor:
    """The bias that hides missing tokens from attention: (rows, 1, 1, tokens)."""
    return torch.where(tokens == MISSING, _MASKED, 0.0)[:, None, None]


def _linear(inputs: int, outputs: int, deviation: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=deviation)
    return layer


def _buckets(ahead: Tensor, causal: bool) -> Tensor:
    """T5's bucket for a key that lies `ahead` of its query: exact when near, logarithmic beyond."""
    count = BUCKETS if causal else BUCKETS // 2
    exact = count // 2
    distance = (-ahead).clamp(min=0) if causal else ahead.abs()
    log_share = torch.log(distance.clamp(min=1).float() / exact) / math.log(MAX_DISTANCE / exact)
    far = (exact + (log_share * (count - exact)).long()).clamp(max=count - 1)
    bucket = torch.where(distance < exact, distance, far)
    return bucket if causal else bucket + count * (ahead > 0)


class PositionBias(nn.Module):
    buckets: Tensor

    def __init__(self, net: ChronosNetwork, longest: int, causal: bool, scale: float) -> None:
        super().__init__()
        self.causal, self.longest = causal, longest
        self.weight = nn.Parameter(torch.randn(BUCKETS, net.heads) * scale * net.width**-0.5)
        ahead = torch.arange(1 - longest, longest)
        self.register_buffer("buckets", _buckets(ahead, causal), persistent=False)

    def forward(self, tokens: int) -> Tensor:
        """The bias of shape (heads, queries, keys). A causal one also hides later keys."""
        buckets = self.buckets[self.longest - tokens : self.longest + tokens - 1]
        by_offset = self.weight.index_select(0, buckets).T.contiguous()
        if self.causal:
            by_offset = functional.pad(by_offset[:, :tokens], (0, tokens - 1), value=_MASKED)
        if is_eager_cpu(by_offset):
            return by_offset.unfold(1, tokens, 1).flip(1)
        position = torch.arange(tokens, device=buckets.device)
        return by_offset[:, position - position[:, None] + tokens - 1]


class Layer(nn.Module):
    """Self-attention and a feed-forward block, with cross-attention between them in the decoder."""

    def __init__(self, net: ChronosNetwork, scale: float, decoder: bool) -> None:
        super().__init__()
        self.heads, self.head_width = net.heads, net.head_width
        inner, unit = net.heads * net.head_width, scale * net.width**-0.5
        self.attention_norm = RMSNorm(net.width, epsilon=NORM_EPSILON, gain=scale)
        self.query_key_value = _linear(net.width, 3 * inner, unit)
        self.query_key_value.weight.data[:inner] *= net.head_width**-0.5
        self.attention_out = _linear(inner, net.width, scale * inner**-0.5)
        if decoder:
            self.cross_norm = RMSNorm(net.width, epsilon=NORM_EPSILON, gain=scale)
            self.cross_query = _linear(net.width, inner, unit * net.head_width**-0.5)
            self.cross_key_value = _linear(net.width, 2 * inner, unit)
            self.cross_out = _linear(inner, net.width, scale * inner**-0.5)
        self.feed_norm = RMSNorm(net.width, epsilon=NORM_EPSILON, gain=scale)
        self.feed_in = _linear(net.width, net.feed_forward, unit)
        self.feed_out = _linear(net.feed_forward, net.width, scale * net.feed_forward**-0.5)

    def _split_heads(self, x: Tensor) -> list[Tensor]:
        parts = x.unflatten(-1, (-1, self.heads, self.head_width)).unbind(2)
        return [part.transpose(1, 2) for part in parts]

    def memory(self, encoded: Tensor) -> list[Tensor]:
        """The keys and values that this decoder layer reads from the encoder's output."""
        return self._split_heads(self.cross_key_value(encoded))

    def forward(
        self, x: Tensor, self_attend: Attend, rate: float, memory: list[Tensor] | None = None
    ) -> Tensor:
        """`memory` is the encoder's keys, values and `missing_bias`, in a decoder layer."""
        mixed = self_attend(*self._split_heads(self.query_key_value(self.attention_norm(x))))
        x = x + dropout(self.attention_out(mixed.transpose(1, 2).flatten(2)), rate)
        if memory is not None:
            (query,) = self._split_heads(self.cross_query(self.cross_norm(x)))
            key, value, bias = memory
            mixed = attend(query, key, value, bias, rate)
            x = x + dropout(self.cross_out(mixed.transpose(1, 2).flatten(2)), rate)
        hidden = dropout(self.feed_in(self.feed_norm(x)).relu_(), rate)
        return x + dropout(self.feed_out(hidden), rate)


class Stack(nn.Module):
    def __init__(self, net: ChronosNetwork, scale: float, decoder: bool) -> None:
        super().__init__()
        longest = 1 + (net.horizon if decoder else net.context)
        self.position_bias = PositionBias(net, longest, decoder, scale)
        self.layers = nn.ModuleList(Layer(net, scale, decoder) for _ in range(net.depth))
        self.norm = RMSNorm(net.width, epsilon=NORM_EPSILON, gain=scale)


class T5(nn.Module):
    """`rate`, in each method, is the dropout rate."""

    def __init__(self, net: ChronosNetwork, initial_scale: float = 1.0) -> None:
        super().__init__()
        self.settings = net
        self.embedding = nn.Parameter(torch.randn(net.vocabulary, net.width) * initial_scale)
        self.encoder = Stack(net, initial_scale, decoder=False)
        self.decoder = Stack(net, initial_scale, decoder=True)

    def embed(self, tokens: Tensor, rate: float = 0.0) -> Tensor:
        return dropout(functional.embedding(tokens, self.embedding), rate)

    def memories(self, context: Tensor, rate: float = 0.0) -> list[list[Tensor]]:
        """Encode `context` (rows, tokens) into what each decoder layer attends to."""
        bias = self.encoder.position_bias(context.shape[1])
        if is_eager_cpu(context) and len(context) == 1:  # A lone row can shed its missing tokens.
            kept = (context[0] != MISSING).nonzero()[:, 0]
            context, bias = context[:, kept], bias.index_select(1, kept).index_select(2, kept)
        hidden = missing_bias(context)
        if is_eager_cpu(context) and not hidden.any():  # Then all rows can share one bias.
            hidden = hidden[:1]
        bias = bias + hidden
        x = self.embed(context, rate)
        for layer in self.encoder.layers:
            x = layer(x, lambda q, k, v: attend(q, k, v, bias, rate), rate)
        encoded = dropout(self.encoder.norm(x), rate)
        return [[*layer.memory(encoded), hidden] for layer in self.decoder.layers]  # type: ignore[operator]

    def logits(self, x: Tensor, rate: float = 0.0) -> Tensor:
        """Next-token logits from the last decoder layer's states."""
        x = dropout(self.decoder.norm(x), rate)
        return functional.linear(x * self.settings.width**-0.5, self.embedding)

    def forward(self, context: Tensor, labels: Tensor, rate: float = 0.0) -> Tensor:
        """The logits of each label given those before it: (rows, labels, vocabulary)."""
        memories = self.memories(context, rate)
        bias = self.decoder.position_bias(labels.shape[1])[None]
        x = self.embed(functional.pad(labels[:, :-1], (1, 0), value=MISSING), rate)
        for layer, memory in zip(self.decoder.layers, memories, strict=True):
            x = layer(x, lambda q, k, v: attend(q, k, v, bias, rate), rate, memory)
        return self.logits(x, rate)
