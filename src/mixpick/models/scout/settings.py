"""Scout's settings. The defaults are a small forecaster with periods, for a CPU."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from mixpick.models.settings import (
    Batch,
    Context,
    ForecastSettings,
    ModelSettings,
    NetworkSettings,
    Share,
    Size,
    TrainingSettings,
)

_WARM_UP_SHARE = 0.05
_LONGEST_CROP = 4096


class ScoutNetwork(NetworkSettings):
    periods: int = Field(3, ge=0, le=8)
    """How many periods are sought in each context. 0 is the plain transformer."""
    width: Size = 32
    """Size of a token's state."""
    depth: int = Field(1, ge=1, le=256)
    """Transformer layers."""
    heads: int = Field(2, ge=1, le=1024)
    """Attention heads. Each takes an even share of the width."""
    patch: int = Field(32, ge=2, le=1024)
    """Points from one token to the next."""
    patches_read: int = Field(1, ge=1, le=64)
    """A token's input is this many patches: its own and those before it."""
    patches_ahead: int = Field(2, ge=1, le=64)
    """Without periods: how many patches each token forecasts."""
    head_width: Size = 128
    """With periods: the width of the layers that weigh the simple forecasts."""
    head_depth: int = Field(2, ge=1, le=64)
    """With periods: how many such layers there are."""

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(
                f"width ({self.width}) must be a multiple of twice the heads ({self.heads})"
            )
        return self

    def token_parameters(self) -> int:
        """Roughly the weights that each token passes through."""
        outputs = self.head_width if self.periods else 9 * self.patch * self.patches_ahead
        inputs = 2 * self.patch * self.patches_read
        return self.width * (inputs + 10 * self.depth * self.width + outputs)

    def step_parameters(self) -> int:
        """Roughly the weights that each forecast step passes through besides."""
        ends = 100 + 85 * self.periods
        return self.head_width * (ends + 3 * self.head_depth * self.head_width) * bool(self.periods)

    def parameters(self) -> int:
        return self.token_parameters() + self.step_parameters()


class ScoutTraining(TrainingSettings):
    batch: Batch = 32
    """Windows in each step."""
    optimiser: Literal["muon", "adamw"] = "muon"
    """`muon` trains the hidden layers' matrices by Muon, and the rest by AdamW."""
    learning_rate: PositiveFloat = 0.004
    """The peak rate. Muon's steps are scaled to the size of AdamW's."""
    warmup_steps: NonNegativeInt = 0
    """Steps over which the rate rises from zero. Default: a twentieth of the steps."""
    betas: tuple[Share, Share] = (0.9, 0.98)
    """AdamW's moment decay rates. The first is also Muon's momentum."""
    weight_decay: NonNegativeFloat = 0.02
    """Decay of the weight matrices. Biases and norm gains get none."""
    longest_crop: Context = _LONGEST_CROP
    """A longer window is cropped to this many points, at a random place."""
    masked_runs: Share = 0.4
    """Without periods: the share of windows with a hidden run of patches, which teaches horizons
    beyond `network.patches_ahead`."""
    origins: int = Field(4, ge=1, le=1024)
    """With periods: from how many places in each window a forecast is made."""
    leads: int = Field(12, ge=1, le=1024)
    """With periods: how many steps of each such forecast are scored."""

    @model_validator(mode="before")
    @classmethod
    def _warm_up_in_proportion(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and isinstance(values.get("steps"), int):
            return {"warmup_steps": max(0, int(_WARM_UP_SHARE * values["steps"])), **values}
        return values

    def takes_muon(self, parameter: str) -> bool:
        return self.optimiser == "muon" and "layers." in parameter


class ScoutForecast(ForecastSettings):
    context: Context | None = None
    """Points that a forecast reads. Default: as many as a window had in training. Only the
    features of periods read more than that."""
    widen: float = Field(1.0, gt=0, le=10)
    """Multiplies each decile's distance from the median. Real series surprise more than synthetic
    ones, so a model that saw only those may need more than 1."""
    non_negative: bool = False
    """Keep the forecast of a context without negative values at zero or above. The forecast then
    no longer shifts exactly with its series."""


class ScoutSettings(ModelSettings):
    network: ScoutNetwork = Field(default_factory=ScoutNetwork)
    training: ScoutTraining
    forecast: ScoutForecast = Field(default_factory=ScoutForecast)

    @model_validator(mode="after")
    def _crops_hold_a_forecast(self) -> Self:
        if self.training.longest_crop < 2 * self.network.patch:
            raise ValueError(f"training.longest_crop must hold two patches of {self.network.patch}")
        return self

    def window_needs(self) -> dict[str, int]:
        return {"network.patch (two patches)": 2 * self.network.patch}

    def parameters(self) -> int:
        return self.network.parameters()

    def forecast_flops(self, horizon: int) -> float:
        net = self.network
        tokens = ((self.forecast.context or 1024) + horizon) / net.patch
        return 2 * (tokens * net.token_parameters() + horizon * net.step_parameters())

    def step_flops(self, length: int) -> float:
        net, training = self.network, self.training
        tokens = min(length, training.longest_crop) / net.patch
        steps = training.origins * training.leads
        return (
            6 * training.batch * (tokens * net.token_parameters() + steps * net.step_parameters())
        )
