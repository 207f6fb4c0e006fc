"""The families by name. None is imported here, so editing one leaves the others' shards fresh.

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
    "arima",
    "chaotic",
    "ets",
    "fbm",
    "garch",
    "kernelsynth",
    "sde",
    "stepfunction",
    "structural",
    "timesynth",
    "tsi",
    "waveform",
)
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
