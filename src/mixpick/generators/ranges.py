"""The kinds of setting that a family's table is made of, and their form in compiled code."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
)

from mixpick.errors import unknown
from mixpick.settings import Settings

MAX_CHOICES = 63
_Number = TypeVar("_Number")


def within(lowest: float, highest: float) -> AfterValidator:
    """Limit a number, or each number of a range or list."""

    def check(value: Any) -> Any:
        for number in value if isinstance(value, tuple) else [value]:
            if not lowest <= number <= highest:
                raise ValueError(f"must lie between {lowest:g} and {highest:g}, got {number}")
        return value

    return AfterValidator(check)


def _low_then_high(ends: tuple[float, ...]) -> tuple[float, ...]:
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ValueError(f"expected [low, high] with low <= high, got {list(ends)}")
    return ends


def _repeat_number(times: int) -> BeforeValidator:
    return BeforeValidator(lambda value: [value] * times if np.isscalar(value) else value)


Range = Annotated[tuple[_Number, ...], _repeat_number(2), AfterValidator(_low_then_high)]
"""[low, high], ends included. A single number fixes the parameter."""
Choices = Annotated[
    tuple[_Number, ...], Field(min_length=1, max_length=MAX_CHOICES), _repeat_number(1)
]
"""Equally likely values. A repeated one is likelier."""
Weights = dict[str, Annotated[float, within(0, 1e9)]]
"""The odds of a family's variants. Those that a user leaves out keep their defaults."""

Probability = Annotated[float, within(0, 1)]
Spread = Annotated[float, within(0, 1e6)]
UnitRange = Annotated[Range[float], within(0, 1)]
SignedRange = Annotated[Range[float], within(-1e6, 1e6)]
SpreadRange = Annotated[Range[float], within(0, 1e6)]
PositiveRange = Annotated[Range[float], within(1e-6, 1e6)]
PeriodRange = Annotated[Range[int], within(2, 1e6)]
Period = Annotated[int, within(2, 4096)]  # A profile's cost grows with its square.
Rate = Annotated[Range[float], within(1e-9, 1)]
Exponent = Annotated[Range[float], within(0, 4)]


class FamilyRanges(Settings):
    """The distributions of one family's parameters. The defaults are the `paper` preset."""

    model_config = ConfigDict(validate_default=True)
    released: ClassVar[dict[str, Any]] = {}
    """What the `released` preset changes."""

    @field_validator("*", mode="before")
    @classmethod
    def _complete_weights(cls, value: Any, info: ValidationInfo) -> Any:
        defaults = cls.model_fields[str(info.field_name)].default
        if not (isinstance(defaults, dict) and isinstance(value, Mapping)):
            return value
        given = {str(variant): weight for variant, weight in value.items()}
        for variant in given:
            if variant not in defaults:
                raise unknown("variant", variant, defaults)
        return defaults | given  # In the order of the defaults, by which kernels number them.

    @field_validator("*")
    @classmethod
    def _refuse_zero_weights(cls, value: Any) -> Any:
        if isinstance(value, dict) and not any(value.values()):
            raise ValueError("at least one weight must be above zero")
        return value

    def record(self) -> np.void:
        """The ranges as compiled code reads them: a NumPy record with the same field names.

        Its type does not depend on the values, so changing a setting compiles nothing.
        """
        fields = type(self).model_fields
        values = {key: _pack(getattr(self, key), fields[key].annotation) for key in fields}
        layout = [(key, np.float64, np.shape(value)) for key, value in values.items()]
        return np.array([tuple(values.values())], np.dtype(layout, align=True))[0]


def _pack(value: Any, annotation: Any) -> float | list[float]:
    """A number stays one, and an option becomes its position. All else becomes a row of numbers.

    A row has one size and ends with how many numbers it holds: none for null, running shares for
    weights.
    """
    if get_origin(annotation) is Literal:
        return get_args(annotation).index(value)
    if isinstance(value, int | float):
        return value
    if isinstance(value, dict):
        running = list(accumulate(value.values()))
        value = [total / running[-1] for total in running]
    numbers = list(value or ())
    return [*numbers, *[0.0] * (MAX_CHOICES - len(numbers)), len(numbers)]
