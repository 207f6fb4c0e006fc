"""Chronos's settings. The defaults are Chronos-T5-Mini as the paper trains it."""

from math import isqrt
from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from mixpick.models.settings import (
    Batch,
    Context,
    ModelSettings,
    NetworkSettings,
    SamplingSettings,
    Share,
    Size,
    TrainingSettings,
)

# Training keeps three float32 copies of these, and cannot split an example.
_MOST_ATTENTION_WEIGHTS = 2**30


class ChronosNetwork(NetworkSettings):
    width: Size = 384
    """Size of a token's state."""
    depth: int = Field(4, ge=1, le=256)
    """Layers in the encoder, and again in the decoder."""
    heads: Size = 8
    """Attention heads."""
    head_width: Size = 64
    """Size of each head."""
    feed_forward: Size = 1536
    """Hidden size of the feed-forward blocks."""
    vocabulary: int = Field(4096, ge=8, le=65_536)
    """Tokens: three special ones, and bins for the rest."""
    value_limit: float = Field(15.0, ge=1, le=1e6)
    """The bins span this many times the context's mean absolute value, on both sides of zero."""
    context: Context = 512
    """Points that the model reads."""
    horizon: Size = 64
    """Points that it learns to forecast. Longer forecasts go in blocks of this size."""

    def parameters(self) -> int:
        layers = self.depth * (12 * self.heads * self.head_width + 4 * self.feed_forward)
        return self.width * (layers + self.vocabulary)

    @model_validator(mode="after")
    def _one_example_fits(self) -> Self:
        longest = isqrt(_MOST_ATTENTION_WEIGHTS // (self.depth * self.heads))
        if self.context + self.horizon > longest:
            raise ValueError(
                f"context plus horizon is {self.context + self.horizon:,}, but attention at depth "
                f"{self.depth} with {self.heads} heads allows at most {longest:,}"
            )
        return self


class ChronosTraining(TrainingSettings):
    batch: Batch = 384
    """Examples in each step: the release's 96, accumulated four times."""
    dropout: float = Field(0.1, ge=0, le=0.9)
    """Dropout on states and attention weights."""
    initial_scale: PositiveFloat = 0.05
    """T5's `initializer_factor`."""
    min_past: Size = 60
    """The fewest points before an example's labels."""
    max_missing: Share = 0.2
    """Each example loses a random share of its points, up to this."""


class ChronosForecast(SamplingSettings):
    top_k: Size = 50
    """Each token is drawn among this many of the likeliest."""
    temperature: float = Field(1.0, ge=1e-3, le=1e3)
    """Divides the logits before sampling."""


class ChronosSettings(ModelSettings):
    network: ChronosNetwork = Field(default_factory=ChronosNetwork)
    training: ChronosTraining
    forecast: ChronosForecast = Field(default_factory=ChronosForecast)

    def window_needs(self) -> dict[str, int]:
        return {
            "network.context": self.network.context,
            "training.min_past plus network.horizon": self.training.min_past + self.network.horizon,
        }

    def parameters(self) -> int:
        return self.network.parameters()

    def _flops(self, encoded: float, decoded: float) -> float:
        """Each token meets about half of the weights, and attends to the whole context."""
        net = self.network
        attention = 4 * net.depth * net.context * net.heads * net.head_width
        return (encoded + decoded) * (self.parameters() + attention)

    def forecast_flops(self, horizon: int) -> float:
        blocks = -(-horizon // self.network.horizon)
        return self._flops(blocks * self.network.context, self.forecast.samples * horizon)

    def step_flops(self, length: int) -> float:
        context = self.network.context * (1 - self.network.context / length / 2)  # Less padding.
        return 3 * self.training.batch * self._flops(context, self.network.horizon)
