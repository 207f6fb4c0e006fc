"""The kinds of model by name. Each is a module or package of that name, with a `SPEC`."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.digests import digest, file_checksum
from mixpick.errors import MixpickError, unknown
from mixpick.files import PathLike, read_json
from mixpick.models.carried import read_carried
from mixpick.plugins import load, module_name
from mixpick.store.components import identities

if TYPE_CHECKING:
    from mixpick.models.forecaster import Forecaster
    from mixpick.models.spec import ModelSpec
    from mixpick.models.trainee import Trainee

MODELS = (
    "chronos",
    "moirai",
    "scout",
)
OWN = "own"


def kind_of(model: str, network: Mapping[str, Any]) -> str:
    """A user's own model may have any name."""
    if "implementation" in network:
        return OWN
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return model


def spec_of(kind: str) -> ModelSpec:
    return import_module(f"mixpick.models.{kind}").SPEC


def training_components(kind: str, network: Mapping[str, Any]) -> dict[str, str]:
    """The modules that shape a run, by their roles."""
    model = module_name(spec_of(kind).trainee)
    return {"loop": "mixpick.training.loop", "model": model, **_users_code(kind, network)}


def forecast_components(kind: str, network: Mapping[str, Any]) -> dict[str, str]:
    """The modules that shape a model's scores, by their roles."""
    model = module_name(spec_of(kind).forecaster)
    return {"scorer": "mixpick.benchmark.evaluation", "model": model, **_users_code(kind, network)}


def _users_code(kind: str, network: Mapping[str, Any]) -> dict[str, str]:
    return {"own": module_name(network["implementation"])} if kind == OWN else {}


def new_trainee(model: str, settings: Mapping[str, Any], seed: int) -> Trainee:
    """A model with random weights, from its `network` and `training` settings."""
    import torch

    spec = spec_of(kind_of(model, settings.get("network", {})))
    groups = [spec.settings.group(g).parse(settings.get(g, {})) for g in ("network", "training")]
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return load(spec.trainee)(*groups)


def load_forecaster(
    folder: PathLike, settings: Mapping[str, Any] | None = None, device: str = "auto"
) -> Forecaster:
    """Load a model folder that mixpick, chronos-forecasting or uni2ts saved.

    `settings` are laid over the forecast settings that the checkpoint carries, which for one of
    upstream's are the paper's. `device` is "auto", "cpu" or "cuda".
    """
    path = Path(folder) / "config.json"
    if not path.is_file():
        inside = Path(folder, "model")
        hint = f"; name {inside}" if (inside / path.name).is_file() else ""
        raise MixpickError(f"{folder} is not a model folder: it has no config.json{hint}")
    config = read_json(path)
    keys = config if isinstance(config, dict) else {}
    kind = next((kind for kind in (*MODELS, OWN) if spec_of(kind).config_key in keys), None)
    if kind is None:
        raise MixpickError(f"{path} describes none of the models {', '.join(MODELS)}")
    carried = read_carried(Path(folder))
    chosen = {**carried.settings, **(settings or {})}
    forecaster: Forecaster = load(spec_of(kind).forecaster)(Path(folder), chosen, device)
    forecaster.name, forecaster.seed = str(folder), carried.seed
    weights = [file_checksum(file) for file in (path, *sorted(path.parent.glob("*.safetensors")))]
    forecaster.identity = digest(weights, device, identities(forecast_components(kind, config)))
    return forecaster
