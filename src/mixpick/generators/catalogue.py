"""Every source and corpus that has a name: those that ship, and a study's own."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from numbers import Real as Number
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, NonNegativeFloat, model_validator

from mixpick.errors import MixpickError, unknown
from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.own import OwnGenerator
from mixpick.generators.ranges import FamilyRanges
from mixpick.generators.registry import (
    AUGMENTATIONS,
    GENERATORS,
    load_augmentation,
    named_mixtures,
    papers_generators,
)
from mixpick.generators.shares import Weights, blend, source_shares
from mixpick.generators.sources import Augmented, Family, Function, Mixed, Real, Source
from mixpick.plugins import require_defined
from mixpick.settings import Settings

Part = str | Callable[..., Any]
Mixture = Part | Mapping[Any, float]
"""A source or corpus by name, a function or its `module:name`, or weights over any of those."""
MOST_PARTS = 1000


def _as_weights(value: Any) -> Any:
    return {value: 1} if isinstance(value, str) else value


class Augmentation(Settings):
    kind: str
    """`mixup`, `resample`, `flip`, `reverse`, `censor`, `modulate` or `gaps`."""
    of: Annotated[dict[str, NonNegativeFloat], BeforeValidator(_as_weights)]
    """The corpus that it changes, by name or as weights. It may be another augmentation."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """The kind's [settings](augmentations.md), such as `chance`."""

    def ranges(self) -> AugmentationRanges:
        return load_augmentation(self.kind).Ranges.parse(self.options)

    @model_validator(mode="after")
    def _options_suit_the_kind(self) -> Self:
        self.ranges()
        return self


class Catalogue:
    """A user's name wins over one that a later release brought, which gets `builtin-` before it."""

    def __init__(
        self,
        ranges_of: Callable[[str], FamilyRanges],
        own: Mapping[str, OwnGenerator] = {},
        corpora: Mapping[str, Mapping[str, float]] = {},
        augmentations: Mapping[str, Augmentation] = {},
    ) -> None:
        taken = {*own, *corpora, *augmentations} - {*papers_generators(), "mixed11"}

        def rename(name: str) -> str:
            return f"builtin-{name}" if name in taken else name

        def renamed(weights: Mapping[str, float]) -> dict[str, float]:
            return {rename(name): weight for name, weight in weights.items()}

        self._ranges_of, self._own = ranges_of, own
        self._families = {rename(name): name for name in GENERATORS}
        mixtures = {rename(x): renamed(y) for x, y in named_mixtures().items()} | {**corpora}
        self.augmentations = augmentations
        self.source_names = (*self._families, *own, *self.augmentations, "real")
        augmented = {name: each.of for name, each in self.augmentations.items()}
        self.shares = source_shares(mixtures, self.source_names, augmented)
        """Each source's share of each corpus. A source is a corpus too."""
        self._sources: dict[str, Source] = {"real": Real()}

    def source(self, name: str) -> Source:
        if name not in self._sources:
            self._sources[name] = self._make(name)
        return self._sources[name]

    def _make(self, name: str) -> Source:
        if family := self._families.get(name):
            return Family(family, self._ranges_of(family))
        if own := self._own.get(name):
            return Function(name, own.function, own.options)
        each = self.augmentations[name]
        source = Augmented(each.kind, each.ranges(), self.mixed(each.of))
        if len(source.leaves()) > MOST_PARTS:
            raise MixpickError(f"augmentations.{name}: it may have {MOST_PARTS:,} parts in all")
        return source

    def mixed(self, mixture: Mixture, learned: Mapping[str, Weights] = {}) -> Mixed:
        """`learned` has further corpora, whose weights a search has found."""
        known = self.shares | {name: blend(each, self.shares) for name, each in learned.items()}
        functions: dict[str, Source] = {}
        weights = {}
        for part, weight in parts_of(mixture):
            is_number = isinstance(weight, Number) and not isinstance(weight, bool)
            if not (is_number and 0 <= weight < math.inf):
                raise MixpickError(
                    f"the weight of {part} must be a number from 0 up, got {weight!r}"
                )
            if callable(part) or ":" in str(part):
                function = _function(part, functions)
                functions[part := f"{function.name}:"] = function
            elif part not in known:
                raise _unknown_part(part, known)
            weights[part] = weight
        if not any(weights.values()):
            raise MixpickError("a mixture needs at least one weight above zero")
        known |= {name: {name: Fraction(1)} for name in functions}
        shares = dict(sorted(blend(weights, known).items()))
        return Mixed(shares, {name: functions.get(name) or self.source(name) for name in shares})


def parts_of(mixture: Mixture) -> list[tuple[Part, float]]:
    """Each with its weight. They are pairs because a callable need not be hashable."""
    if isinstance(mixture, str) or callable(mixture):
        return [(mixture, 1)]
    if not isinstance(mixture, Mapping):
        expected = "a generator's name, a function or a mapping of weights"
        raise MixpickError(f"expected {expected}, got {mixture!r}")
    return list(mixture.items())


def _unknown_part(name: str, known: Iterable[str]) -> MixpickError:
    if name in AUGMENTATIONS:
        return MixpickError(
            f"{name} is a kind of augmentation: apply it to a corpus under a study's "
            "`augmentations`, and give that name and the study"
        )
    return unknown("generator", name, known)


def _function(part: Part, others: Mapping[str, Source]) -> Function:
    """It gets the windows that it has in a study that names it after itself."""
    if isinstance(part, str):
        reference, function = require_defined(part), None
    else:
        named = getattr(part, "func", part)  # That of a `functools.partial`.
        reference = f"{named.__module__}:{getattr(named, '__name__', type(named).__name__)}"
        function = part
    name = reference.partition(":")[2]
    while f"{name}:" in others:  # Namesakes must not share their random numbers.
        name += "'"
    return Function(name, reference, {}, function)
