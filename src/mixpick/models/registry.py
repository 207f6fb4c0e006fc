"""Finding a model's code by name, so that a job loads, and depends on, only its own model."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.errors import MixpickError, unknown
from mixpick.files import PathLike, read_json
from mixpick.plugins import module_name

if TYPE_CHECKING:
    from mixpick.models.protocol import Forecaster, Trainee

MODELS = ("chronos", "moirai")
# The key by which config.json tells each kind of model.
_CONFIG_KEYS = {"chronos": "chronos_config", "moirai": "distr_output", "own": "implementation"}


def _kind(model: str, network: Mapping[str, Any]) -> str:
    if "implementation" in network:
        return "own"
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return model


def module_of(kind: str, part: str) -> str:
    """The module with the `settings`, `training` or `forecasting` of a kind of model."""
    return f"mixpick.models.{kind}.{part}"


def modules_of(model: str, network: Mapping[str, Any], part: str) -> list[str]:
    """All the code behind a model's `training` or `forecasting`, a user's own included."""
    kind = _kind(model, network)
    theirs = [module_name(network["implementation"])] if kind == "own" else []
    return [module_of(kind, part), *theirs]


def _load(kind: str, part: str, noun: str) -> Any:
    return getattr(import_module(module_of(kind, part)), f"{kind.title()}{noun}")


def new_trainee(model: str, settings: Mapping[str, Any], seed: int) -> Trainee:
    """A model with random weights, from its `network` and `training` settings."""
    import torch

    kind = _kind(model, settings.get("network", {}))
    network = _load(kind, "settings", "Network").parse(settings.get("network", {}))
    training = _load(kind, "settings", "Training").parse(settings.get("training", {}))
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return _load(kind, "training", "Trainee")(network, training)


def load_forecaster(
    folder: PathLike, settings: Mapping[str, Any] | None = None, device: str = "auto"
) -> Forecaster:
    """Load a checkpoint saved by mixpick, chronos-forecasting or uni2ts.

    `settings` are laid over the paper's forecast settings.
    """
    path = Path(folder) / "config.json"
    if not path.is_file():
        inside = Path(folder, "model")
        hint = f"; name {inside}" if (inside / path.name).is_file() else ""
        raise MixpickError(f"{folder} is not a model folder: it has no config.json{hint}")
    config = read_json(path)
    for kind, key in _CONFIG_KEYS.items():
        if isinstance(config, dict) and key in config:
            return _load(kind, "forecasting", "Forecaster")(Path(folder), settings or {}, device)
    raise MixpickError(f"{path} describes neither a Chronos nor a Moirai model")
