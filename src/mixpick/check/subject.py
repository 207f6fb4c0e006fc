"""A model to check. This loads no torch."""

from typing import Any, NamedTuple

from mixpick.models.settings import ModelSettings

SEED = 42
_HIGHEST_RATE = 1e-3  # Without a warm-up, a higher one could diverge on a sound device.


class Subject(NamedTuple):
    name: str
    kind: str
    settings: ModelSettings
    length: int
    """Points in its windows."""
    horizon: int
    """That of a typical forecast."""

    def with_training(self, steps: int, **changes: Any) -> dict[str, Any]:
        """Its network and training for a run of `steps`. Changes that it lacks are left out."""
        training = self.settings.training.plain()
        rate = min(self.settings.training.learning_rate, _HIGHEST_RATE)
        training |= {"steps": steps, "warmup_steps": 0, "learning_rate": rate}
        training |= {key: value for key, value in changes.items() if key in training}
        return {"network": self.settings.network.plain(), "training": training}
