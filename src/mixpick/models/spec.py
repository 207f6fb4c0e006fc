"""What a kind of model tells the rest of mixpick. Reading it loads no torch."""

from dataclasses import dataclass

from mixpick.models.settings import ModelSettings


@dataclass(frozen=True)
class ModelSpec:
    settings: type[ModelSettings]
    trainee: str
    """`module:Class` of a `Trainee`, built as `Class(network, training)`."""
    forecaster: str
    """`module:Class` of a `Forecaster`, built as `Class(folder, settings, device)`."""
    config_key: str
    """A key that the config.json of its checkpoints has, and that of no other kind."""
