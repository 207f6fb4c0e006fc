"""The families and augmentations by name. None is imported, so none is part of another's key.

A family is a module with a `VERSION`, a class `Ranges` and a compiled function
`draw(rng, ranges, length)`.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from mixpick.errors import MixpickError, unknown
from mixpick.locations import PROJECT

if TYPE_CHECKING:
    from mixpick.generators.ranges import FamilyRanges

GENERATORS = (
    "activity",
    "arima",
    "cauker",
    "chaotic",
    "compound",
    "ets",
    "fbm",
    "garch",
    "growth",
    "intermittent",
    "kernelsynth",
    "pulses",
    "regimes",
    "sarsim",
    "sde",
    "stepfunction",
    "structural",
    "timesynth",
    "tsi",
    "waveform",
)
AUGMENTATIONS = ("censor", "flip", "gaps", "mixup", "modulate", "resample", "reverse")
PRESETS = ("paper", "released")
MIN_LENGTH, MAX_LENGTH = 16, 16_384


@cache
def named_mixtures() -> dict[str, dict[str, float]]:
    """The mixtures that ship with mixpick, each as weights over generators and mixtures."""
    import yaml

    return yaml.safe_load((PROJECT / "config" / "mixtures.yaml").read_text(encoding="utf-8"))


def papers_generators() -> tuple[str, ...]:
    """The eleven. No other joins a study or a search unasked."""
    return tuple(named_mixtures()["mixed11"])


def load_augmentation(kind: str) -> ModuleType:
    if kind not in AUGMENTATIONS:
        raise unknown("augmentation", kind, AUGMENTATIONS)
    return import_module(f"mixpick.generators.augmentations.{kind}")


def load_family(name: str) -> ModuleType:
    if name not in GENERATORS:
        raise unknown("generator", name, GENERATORS)
    return import_module(f"mixpick.generators.{name}")


def over_preset(name: str, preset: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """All that departs from a family's defaults: the preset's values, then `changes`."""
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    released = load_family(name).Ranges.released
    return {**released, **changes} if preset == "released" else dict(changes)


def resolve(name: str, preset: str, changes: Mapping[str, Any]) -> "FamilyRanges":
    """A family's validated ranges."""
    ranges = load_family(name).Ranges
    if not isinstance(changes, Mapping):
        raise MixpickError(f"{name}: expected a mapping of settings, got {changes!r}")
    values = over_preset(name, preset, changes)
    try:
        return ranges.parse(values)
    except MixpickError as error:
        raise MixpickError(f"in the settings of {name}: {error}") from None
