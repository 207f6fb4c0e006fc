"""Finding a model's code by name, so that a job loads, and depends on, only its own model."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.errors import MixpickError, unknown
from mixpick.files import PathLike, read_json

if TYPE_CHECKING:
    from mixpick.models.protocol import Forecaster, Trainee

# The key by which the upstream library's config.json tells each model.
_CONFIG_KEYS = {"chronos": "chronos_config", "moirai": "distr_output"}
MODELS = tuple(_CONFIG_KEYS)


def module_of(model: str, part: str) -> str:
    """The module with a model's `settings`, `training` or `forecasting`."""
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return f"mixpick.models.{model}.{part}"


def _load(model: str, part: str, noun: str) -> Any:
    return getattr(import_module(module_of(model, part)), f"{model.title()}{noun}")


def new_trainee(model: str, settings: Mapping[str, Any], seed: int) -> Trainee:
    """A model with random weights, from its `network` and `training` settings."""
    import torch

    network = _load(model, "settings", "Network").parse(settings.get("network", {}))
    training = _load(model, "settings", "Training").parse(settings.get("training", {}))
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return _load(model, "training", "Trainee")(network, training)


def load_forecaster(
    folder: PathLike, settings: Mapping[str, Any] | None = None, device: str = "auto"
) -> Forecaster:
    """Load a checkpoint saved by mixpick, chronos-forecasting or uni2ts.

    `settings` are laid over the paper's forecast settings.
    """
    path = Path(folder) / "config.json"
    if not path.is_file():
        raise MixpickError(f"{folder} is not a model folder: it has no config.json")
    config = read_json(path)
    for model, key in _CONFIG_KEYS.items():
        if isinstance(config, dict) and key in config:
            return _load(model, "forecasting", "Forecaster")(Path(folder), settings or {}, device)
    raise MixpickError(f"{path} describes neither a Chronos nor a Moirai model")
