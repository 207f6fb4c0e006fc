"""What the settings of all models have in common."""

from abc import abstractmethod
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from mixpick.errors import MixpickError
from mixpick.generators.registry import MAX_LENGTH, MIN_LENGTH
from mixpick.settings import Names, Seeds, Settings

Share = Annotated[float, Field(ge=0, lt=1)]
Size = Annotated[int, Field(ge=1, le=65_536)]
Batch = Annotated[int, Field(ge=1, le=1_000_000)]
Context = Annotated[int, Field(ge=1, le=16_384)]
MOST_PARAMETERS = 2_000_000_000  # With their gradients and moments, these take 32 GB.
MOST_POINTS_IN_A_STEP = 2**27  # A step's windows are read and cut all at once.


class NetworkSettings(Settings):
    @abstractmethod
    def parameters(self) -> int:
        """Roughly the number of weights."""

    @model_validator(mode="after")
    def _fits_one_device(self) -> Self:
        if self.parameters() > MOST_PARAMETERS:
            raise ValueError(
                f"these sizes give about {self.parameters():,} weights, "
                f"and the limit is {MOST_PARAMETERS:,}"
            )
        return self


class TrainingSettings(Settings):
    steps: int = Field(ge=1, le=10_000_000)
    """Optimiser steps."""
    batch: Batch
    """Examples in each step, one from each window. It never depends on the device's memory."""
    learning_rate: PositiveFloat = 1e-3
    """AdamW's peak rate."""
    warmup_steps: NonNegativeInt = 0
    """Steps over which the rate rises from zero."""
    decay: Literal["linear", "cosine"] = "linear"
    """How the rate then falls to zero."""
    betas: tuple[Share, Share] = (0.9, 0.999)
    """AdamW's moment decay rates."""
    epsilon: PositiveFloat = 1e-8
    """AdamW's epsilon."""
    weight_decay: NonNegativeFloat = 0.0
    """Decay of the weight matrices. Biases and norm gains get none."""
    clip: PositiveFloat = 1.0
    """The largest gradient norm."""

    @model_validator(mode="after")
    def _warm_up_within_the_run(self) -> Self:
        if self.warmup_steps >= self.steps:
            raise ValueError(
                f"warmup_steps ({self.warmup_steps}) must be fewer than steps ({self.steps})"
            )
        return self

    def takes_muon(self, parameter: str) -> bool:
        """Whether Muon, and not AdamW, trains the matrix of this name."""
        return False

    def require_step_fits(self, length: int) -> None:
        """Refuse a batch that is too large for windows of `length`."""
        if self.batch * length > MOST_POINTS_IN_A_STEP:
            raise MixpickError(
                f"training.batch is {self.batch:,}, but a step holds at most "
                f"{MOST_POINTS_IN_A_STEP // length:,} windows of {length:,} points"
            )


class ForecastSettings(Settings):
    def on(self, benchmark: str) -> Self:
        """The settings that hold on the benchmark of this origin, if they depend on that."""
        return self


class SamplingSettings(ForecastSettings):
    samples: int = Field(20, ge=1, le=1_000)
    """Sampled paths in each forecast."""


class ModelSettings(Settings):
    network: Settings
    training: TrainingSettings
    forecast: ForecastSettings
    extends: str | None = None
    """Another model under `models`, or a kind of model, whose settings this one starts from."""
    train_on: Names | None = None
    """This model's corpora. Default: the study's."""
    seeds: Seeds | None = None
    """This model's seeds. Default: the study's."""
    generator_seeds: Seeds | None = None
    """This model's seeds on single generators. Default: the study's."""
    length: int | None = Field(None, ge=MIN_LENGTH, le=MAX_LENGTH)
    """Points in this model's windows. Default: the study's."""

    @classmethod
    def group(cls, name: str) -> Any:
        """The class of the `network`, `training` or `forecast` settings."""
        return cls.model_fields[name].annotation

    @classmethod
    def default_forecast(cls, training: Any, length: int) -> dict[str, Any]:
        """What suits a model that was trained on windows of `length`, outside any study."""
        return {}

    @abstractmethod
    def window_needs(self) -> dict[str, int]:
        """For each setting that needs windows of some length, that length."""

    @abstractmethod
    def parameters(self) -> int:
        """Roughly the number of weights."""

    @abstractmethod
    def forecast_flops(self, horizon: int) -> float:
        """Roughly the arithmetic of one forecast."""

    @abstractmethod
    def step_flops(self, length: int) -> float:
        """Roughly the arithmetic of one training step on windows of `length`."""
