"""Moirai's settings. The defaults are Moirai-Small as the paper trains it."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from mixpick.errors import MixpickError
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

HEAD_WIDTH = 64  # Fixed by uni2ts, which derives the number of heads from it.
_MOST_FORECAST_TOKENS = 4096  # Attention grows with their square.
PatchSize = Annotated[int, Field(ge=1, le=1024)]
PatchSizes = Annotated[tuple[PatchSize, ...], Field(min_length=1, max_length=16)]


class MoiraiNetwork(NetworkSettings):
    width: int = Field(384, ge=HEAD_WIDTH, le=65_536, multiple_of=HEAD_WIDTH)
    """Size of a token's state: 64 for each attention head."""
    depth: int = Field(6, ge=1, le=256)
    """Encoder layers."""
    patch_sizes: PatchSizes = (8, 16, 32, 64, 128)
    """The patch sizes that have input and output maps."""

    def encoder_parameters(self) -> int:
        return 12 * self.depth * self.width**2

    def parameters(self) -> int:
        maps = 13 * len(self.patch_sizes) * max(self.patch_sizes) * self.width
        return self.encoder_parameters() + maps

    def require_patch_size(self, key: str, size: int) -> None:
        if size not in self.patch_sizes:
            raise MixpickError(
                f"{key} has {size}, which is not in network.patch_sizes {list(self.patch_sizes)}"
            )


class MoiraiTraining(TrainingSettings):
    batch: Batch = 3500
    """Crops in each step: what the release's 96 packed rows hold."""
    warmup_steps: NonNegativeInt = 1000
    """Steps over which the rate rises from zero."""
    betas: tuple[Share, Share] = (0.9, 0.98)
    """AdamW's moment decay rates."""
    epsilon: PositiveFloat = 1e-6
    """AdamW's epsilon."""
    weight_decay: NonNegativeFloat = 0.1
    """Decay of the weight matrices. Biases and norm gains get none."""
    patch_sizes: PatchSizes = (32, 64)
    """Each crop takes one of these. The default is uni2ts's choice for hourly data."""
    longest_crop: Size | None = None
    """The most points in a crop, context and predicted part together. Default: the window."""
    predicted_share: tuple[Share, Share] = (0.15, 0.5)
    """The range of the share of a crop that is predicted."""

    @model_validator(mode="after")
    def _crops_can_be_cut(self) -> Self:
        if self.longest_crop and self.longest_crop < 2 * max(self.patch_sizes):
            raise ValueError(f"longest_crop must hold two patches of {max(self.patch_sizes)}")
        if self.predicted_share[0] > self.predicted_share[1]:
            raise ValueError("predicted_share must be [lowest, highest]")
        return self


class MoiraiForecast(SamplingSettings):
    context: Context = 512
    """Points that a forecast reads."""
    patch_size: PatchSize | Literal["auto"] = 32
    """`auto` takes, for each series, the size that best explains its latest points."""
    beyond_window: bool = False
    """Allow a context longer than the windows that the model was trained on."""
    gaps: Literal["fill", "zero", "zero-on-gift-eval", "zero-on-embedded"] = "fill"
    """`fill` interpolates gaps, and reads whole patches only. `zero` is upstream's handling: a gap
    and the padding of a patch are 0 before scaling. `zero-on-gift-eval` and `zero-on-embedded`
    are `zero` on that benchmark, and `fill` on all other series."""
    added: ClassVar[Mapping[str, Any]] = {"gaps": "zero"}

    def on(self, benchmark: str) -> Self:
        as_upstream = self.gaps in ("zero", f"zero-on-{benchmark}")
        return self.model_copy(update={"gaps": "zero" if as_upstream else "fill"})

    def patch_sizes(self, network: MoiraiNetwork) -> tuple[int, ...]:
        """The sizes that a forecast may take."""
        return network.patch_sizes if self.patch_size == "auto" else (self.patch_size,)

    def most_points(self, network: MoiraiNetwork) -> int:
        """The limit on context and horizon together."""
        return _MOST_FORECAST_TOKENS * min(self.patch_sizes(network))

    def require_room(self, network: MoiraiNetwork, horizon: int) -> None:
        if self.context + horizon > self.most_points(network):
            raise MixpickError(
                f"forecast.context ({self.context:,}) and the horizon may have at most "
                f"{self.most_points(network):,} points together, "
                f"which is {_MOST_FORECAST_TOKENS:,} patches"
            )


class MoiraiSettings(ModelSettings):
    network: MoiraiNetwork = Field(default_factory=MoiraiNetwork)
    training: MoiraiTraining
    forecast: MoiraiForecast = Field(default_factory=MoiraiForecast)

    @model_validator(mode="after")
    def _patch_sizes_agree(self) -> Self:
        for size in self.training.patch_sizes:
            self.network.require_patch_size("training.patch_sizes", size)
        if self.forecast.patch_size not in ("auto", *self.training.patch_sizes):
            raise ValueError(
                f"forecast.patch_size is {self.forecast.patch_size}, which is never trained: "
                f"training.patch_sizes is {list(self.training.patch_sizes)}"
            )
        self.forecast.require_room(self.network, horizon=1)
        return self

    @classmethod
    def default_forecast(cls, training: MoiraiTraining, length: int) -> dict[str, Any]:
        paper = MoiraiForecast()
        trained = training.patch_sizes
        return {
            "context": min(paper.context, training.longest_crop or length),
            "patch_size": paper.patch_size if paper.patch_size in trained else min(trained),
        }

    def window_needs(self) -> dict[str, int]:
        return {
            "training.patch_sizes (two patches)": 2 * max(self.training.patch_sizes),
            "training.longest_crop": self.training.longest_crop or 0,
            "forecast.context": 0 if self.forecast.beyond_window else self.forecast.context,
        }

    def parameters(self) -> int:
        return self.network.parameters()

    def forecast_flops(self, horizon: int) -> float:
        sizes = self.forecast.patch_sizes(self.network)
        tokens = sum((self.forecast.context + horizon) / each for each in sizes)
        return 2 * tokens * self.network.encoder_parameters()

    def step_flops(self, length: int) -> float:
        sizes = self.training.patch_sizes
        points = self.training.longest_crop or length
        tokens = sum(1 + points / size / 2 for size in sizes) / len(sizes)
        return 6 * self.training.batch * tokens * self.network.encoder_parameters()
