"""The settings of a user's own model."""

from pydantic import Field, JsonValue

from mixpick.models.settings import (
    MOST_PARAMETERS,
    Context,
    ModelSettings,
    SamplingSettings,
    TrainingSettings,
)
from mixpick.settings import Reference, Settings


class OwnNetwork(Settings):
    implementation: Reference
    """`module:Class`. It is built as `Class(context, **options)`."""
    context: Context
    """Points that a forecast reads."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """The class's further arguments."""


class OwnSettings(ModelSettings):
    network: OwnNetwork
    training: TrainingSettings
    forecast: SamplingSettings = Field(default_factory=SamplingSettings)
    size: int = Field(10_000_000, ge=1, le=MOST_PARAMETERS)
    """Roughly its number of weights. It is used only for cost estimates and requests to SLURM."""

    def window_needs(self) -> dict[str, int]:
        return {"network.context": self.network.context}

    def parameters(self) -> int:
        return self.size

    def forecast_flops(self, horizon: int) -> float:
        return 2 * self.size * (self.network.context + horizon) / 16  # As if in patches of 16.

    def step_flops(self, length: int) -> float:
        return 3 * self.training.batch * self.forecast_flops(0)
