"""Chronos's settings. The defaults are Chronos-T5-Mini as the paper trains it."""

from pydantic import Field, PositiveFloat

from mixpick.models.settings import (
    Batch,
    ForecastSettings,
    ModelSettings,
    Share,
    Size,
    TrainingSettings,
)
from mixpick.settings import Settings


class ChronosNetwork(Settings):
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
    value_limit: PositiveFloat = 15.0
    """The bins span this many times the context's mean absolute value, on both sides of zero."""
    context: Size = 512
    """Points that the model reads."""
    horizon: Size = 64
    """Points that it learns to forecast. Longer forecasts go in blocks of this size."""


class ChronosTraining(TrainingSettings):
    batch: Batch = 384
    """Examples in each step: the release's 96, accumulated four times."""
    dropout: Share = 0.1
    """Dropout on states and attention weights."""
    initial_scale: PositiveFloat = 0.05
    """T5's `initializer_factor`."""
    min_past: Size = 60
    """The fewest points before an example's labels."""
    max_missing: Share = 0.2
    """Each example loses a random share of its points, up to this."""


class ChronosForecast(ForecastSettings):
    top_k: Size = 50
    """Each token is drawn among this many of the likeliest."""
    temperature: PositiveFloat = 1.0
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
        net = self.network
        layers = net.depth * (12 * net.heads * net.head_width + 4 * net.feed_forward)
        return net.width * (layers + net.vocabulary)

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
