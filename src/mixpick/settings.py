"""The base of every group of settings: frozen, and strict about keys."""

import re
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from mixpick.errors import MixpickError, unknown
from mixpick.plugins import require_defined


def _require_plain(name: str) -> str:
    """Names become paths and wildcards."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{,63}", name):
        raise ValueError(f"{name!r} must be up to 64 ASCII letters and digits, with . _ - between")
    return name


def _without_repeats(values: tuple) -> tuple:
    if len(set(values)) < len(values):
        raise ValueError(f"{list(values)} lists a value twice")
    return values


Names = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_without_repeats)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Seeds = Annotated[tuple[Seed, ...], Field(min_length=1), AfterValidator(_without_repeats)]
Reference = Annotated[str, AfterValidator(require_defined)]
"""A user's function or class, as `module:name`."""
Name = Annotated[str, AfterValidator(_require_plain)]


class Settings(BaseModel):
    """A group of settings. The docstring under a field is its entry in the reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )
    key_noun: ClassVar[str] = "key"
    added: ClassVar[Mapping[str, Any]] = {}
    """The settings that came after release 0.1.0, each with the value that gives its results."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise unknown(cls.key_noun, key, cls.model_fields)
        return values

    @classmethod
    def parse(cls, values: Any) -> Self:
        """Validate `values`, or raise a `MixpickError` with one line for each bad key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise MixpickError("\n".join(map(_describe, error.errors()))) from None

    def plain(self) -> dict[str, Any]:
        """The settings as JSON values, which `parse` reads back."""
        return self.model_dump(mode="json")

    def identity(self) -> dict[str, Any]:
        """The settings as keys take them. A new one counts only where it changes a result."""
        values = self.plain().items()
        return {key: value for key, value in values if (key, value) not in self.added.items()}


def _describe(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "this setting is required"
    else:
        message = f"{problem['msg']}, got {reprlib.repr(problem['input'])}"
    key = ".".join(map(str, problem["loc"]))
    return f"{key}: {message}" if key else message


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`: mappings merge key by key, and all else is replaced.

    >>> merge({"a": {"x": 1, "y": [2]}}, {"a": {"y": [3]}})
    {'a': {'x': 1, 'y': [3]}}
    """
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if nested else value
    return merged
