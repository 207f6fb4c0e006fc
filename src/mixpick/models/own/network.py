"""Building a user's model, and its checkpoint."""

import inspect
from pathlib import Path
from typing import Any

import torch

from mixpick.errors import MixpickError
from mixpick.files import read_json, require_format
from mixpick.models.own.settings import OwnNetwork
from mixpick.models.weights_file import load_weights, save_checkpoint
from mixpick.plugins import load

FORMAT_VERSION = 1
_METHODS = ("batch", "loss", "forecast")


def build(settings: OwnNetwork) -> Any:
    name, kind = settings.implementation, load(settings.implementation)
    # Checked before the call, since a checkpoint names what is called.
    if not (isinstance(kind, type) and issubclass(kind, torch.nn.Module)):
        raise MixpickError(f"the model {name} must be a subclass of torch.nn.Module")
    if missing := [method for method in _METHODS if not callable(getattr(kind, method, None))]:
        raise MixpickError(f"the model {name} lacks the methods {', '.join(missing)}")
    try:
        inspect.signature(kind).bind(settings.context, **settings.options)
    except TypeError as error:
        raise MixpickError(f"the model {name} must take (context, **options): {error}") from None
    return kind(settings.context, **settings.options)


def _same_names(network: torch.nn.Module) -> dict[str, str]:
    return {name: name for name in network.state_dict()}


def save(folder: Path, network: torch.nn.Module, settings: OwnNetwork) -> None:
    config = {"format": FORMAT_VERSION, **settings.plain()}
    save_checkpoint(folder, config, network, _same_names(network))


def restore(folder: Path) -> tuple[Any, OwnNetwork]:
    config = read_json(folder / "config.json")
    require_format(folder, config, FORMAT_VERSION)
    del config["format"]
    settings = OwnNetwork.parse(config)
    network = build(settings)
    load_weights(folder, network, _same_names(network))
    return network, settings
