"""The `generators` group of a study: a preset, and changes to any family's ranges."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, create_model, model_validator

from mixpick.errors import unknown
from mixpick.generators.registry import GENERATORS, load_family, over_preset
from mixpick.settings import Settings


class _Preset(Settings):
    """How synthetic windows are drawn. A family's own keys take precedence over the preset."""

    preset: Literal["paper", "released"] = "paper"
    """Whom to follow where the paper's text and the authors' released code disagree."""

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


if TYPE_CHECKING:
    GeneratorSettings = _Preset
else:
    _RANGES = {name: load_family(name).Ranges for name in GENERATORS}
    GeneratorSettings = create_model(
        "GeneratorSettings",
        __base__=_Preset,
        **{name: (ranges, Field(default_factory=ranges)) for name, ranges in _RANGES.items()},
    )
