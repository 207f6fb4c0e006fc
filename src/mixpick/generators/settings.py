"""The `generators` group of a study: a preset, and changes to any family's ranges."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from mixpick.errors import unknown
from mixpick.generators.arima import Ranges as Arima
from mixpick.generators.chaotic import Ranges as Chaotic
from mixpick.generators.ets import Ranges as Ets
from mixpick.generators.fbm import Ranges as Fbm
from mixpick.generators.garch import Ranges as Garch
from mixpick.generators.kernelsynth import Ranges as KernelSynth
from mixpick.generators.registry import GENERATORS, over_preset
from mixpick.generators.sde import Ranges as Sde
from mixpick.generators.stepfunction import Ranges as StepFunction
from mixpick.generators.timesynth import Ranges as TimeSynth
from mixpick.generators.tsi import Ranges as Tsi
from mixpick.generators.waveform import Ranges as Waveform
from mixpick.settings import Settings


class GeneratorSettings(Settings):
    """How synthetic windows are drawn. A family's own keys take precedence over the preset."""

    preset: Literal["paper", "released"] = "paper"
    """Whom to follow where the paper's text and the authors' released code disagree."""
    arima: Arima = Field(default_factory=Arima)
    """Seasonal, integrated ARMA processes."""
    chaotic: Chaotic = Field(default_factory=Chaotic)
    """The Lorenz and Mackey-Glass systems."""
    ets: Ets = Field(default_factory=Ets)
    """Exponential smoothing state-space models."""
    fbm: Fbm = Field(default_factory=Fbm)
    """Fractional Brownian motion and its increments."""
    garch: Garch = Field(default_factory=Garch)
    """Returns with clustered volatility."""
    kernelsynth: KernelSynth = Field(default_factory=KernelSynth)
    """Gaussian processes with composed kernels."""
    sde: Sde = Field(default_factory=Sde)
    """Regime-switching Ornstein-Uhlenbeck processes."""
    stepfunction: StepFunction = Field(default_factory=StepFunction)
    """Piecewise constant series."""
    timesynth: TimeSynth = Field(default_factory=TimeSynth)
    """Mixtures of the TimeSynth library's signals."""
    tsi: Tsi = Field(default_factory=Tsi)
    """Trend, seasonality and irregularity."""
    waveform: Waveform = Field(default_factory=Waveform)
    """Sawtooth, square and triangle waves."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        groups = {name: values.get(name, {}) for name in GENERATORS}
        return dict(values) | {
            name: over_preset(name, values.get("preset", "paper"), changes)
            for name, changes in groups.items()
            if isinstance(changes, Mapping)
        }

    def family(self, name: str) -> dict[str, Any]:
        """All of one family's ranges as plain values, which no preset changes any further."""
        if name not in GENERATORS:
            raise unknown("generator", name, GENERATORS)
        return getattr(self, name).plain()
