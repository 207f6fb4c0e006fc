"""Checkpoint folders in the upstream libraries' format: config.json and model.safetensors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from mixpick.errors import MixpickError
from mixpick.files import atomic_path, write_json

WEIGHTS = "model.safetensors"


class Joined(NamedTuple):
    """Upstream tensors that one of ours holds side by side, so that one product serves them all."""

    names: tuple[str, ...]
    axis: int = 0
    shares: tuple[int, ...] | None = None
    """Their relative sizes along `axis`, if not equal."""


Layout = Mapping[str, str | Joined]
"""For each of our tensors, its upstream name or names."""


def to_upstream(tensors: Mapping[str, torch.Tensor], layout: Layout) -> dict[str, torch.Tensor]:
    upstream = {}
    for name, tensor in tensors.items():
        place = layout[name]
        if isinstance(place, str):
            upstream[place] = tensor
            continue
        shares = place.shares or (1,) * len(place.names)
        unit = tensor.shape[place.axis] // sum(shares)
        pieces = tensor.split([share * unit for share in shares], place.axis)
        upstream.update(zip(place.names, pieces, strict=True))
    return upstream


def save_checkpoint(
    folder: Path, config: Mapping[str, Any], network: torch.nn.Module, layout: Layout
) -> None:
    tensors = {
        name: tensor.cpu().clone(memory_format=torch.contiguous_format)
        for name, tensor in to_upstream(network.state_dict(), layout).items()
    }
    with atomic_path(folder / WEIGHTS) as scratch:
        scratch.write_bytes(save(tensors, metadata={"format": "pt"}))
    write_json(folder / "config.json", config)


def load_weights(folder: Path, network: torch.nn.Module, layout: Layout) -> None:
    path = folder / WEIGHTS
    try:
        stored = load_file(path)
        network.load_state_dict(
            {
                name: stored[place]
                if isinstance(place, str)
                else torch.cat([stored[part] for part in place.names], place.axis)
                for name, place in layout.items()
            }
        )
    except KeyError as error:
        raise MixpickError(f"{path} lacks the tensor {error}") from error
    except (OSError, SafetensorError, RuntimeError) as error:
        raise MixpickError(f"cannot load {path}: {error}") from error


def require_config(folder: Path, found: Mapping[str, Any], fixed: Mapping[str, Any]) -> None:
    """Refuse a variant of the architecture that would load, and then forecast wrongly."""
    for key, value in fixed.items():
        if found.get(key, value) != value:
            raise MixpickError(
                f"{folder / 'config.json'} has {key} = {found[key]!r}; "
                f"mixpick runs only models with {value!r}"
            )
