"""Sources of windows by index: a family, a user's function, real data, or an augmentation of those.

Describing a source loads neither numba nor a user's code. Opening it does the latter.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.mixture import deal
from mixpick.generators.own import OwnWindows
from mixpick.generators.randomness import new_rng
from mixpick.generators.ranges import FamilyRanges
from mixpick.generators.registry import MAX_LENGTH
from mixpick.plugins import load, module_name

Fill = Callable[[int, np.ndarray, np.ndarray], None]
"""`fill(first, rows, out)` puts the windows from `first` on in `out[rows]`. It can be pickled."""
_POINTS_READ_AT_ONCE = 2**21  # An augmentation may read far longer windows than it writes.


class Source(ABC):
    """Window i depends on the source's identity and components, the length, the seed and i."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """Its settings, as keys take them and files record them."""

    @abstractmethod
    def open(self, length: int, seed: int, real: Fill | None) -> Fill:
        """`real` gives the real windows, of any length, if the source holds some."""

    def components(self) -> dict[str, str]:
        """The modules that shape its windows, by their roles."""
        return {}

    def leaves(self) -> list["Source"]:
        """The sources that it is made from in the end, and the augmentations on the way."""
        return [self]

    @property
    def real_share(self) -> Fraction:
        return Fraction(0)


@dataclass(frozen=True)
class Family(Source):
    name: str
    ranges: FamilyRanges

    def identity(self) -> dict[str, Any]:
        return {"family": self.name, "ranges": self.ranges.identity()}

    def components(self) -> dict[str, str]:
        return {"family": f"mixpick.generators.{self.name}"}

    def open(self, length: int, seed: int, real: Fill | None) -> Fill:
        return partial(self._fill, self.ranges.record(), seed)

    def _fill(
        self, ranges: np.void, seed: int, first: int, rows: np.ndarray, out: np.ndarray
    ) -> None:
        from mixpick.generators.kernels import family_kernel

        done = family_kernel(self.name)(new_rng(self.name, seed), ranges, first, rows, out)
        if done < len(rows):
            raise MixpickError(
                f"window {first + done:,} of {self.name} is not finite in float32: "
                f"the settings of {self.name} let it diverge, so narrow their ranges"
            )


@dataclass(frozen=True)
class Function(Source):
    """A user's own generator. Its name seeds it."""

    name: str
    reference: str
    """`module:function`."""
    options: Mapping[str, Any]
    function: Callable[..., Any] | None = None
    """The function itself, where the user gave that and not its name."""

    def identity(self) -> dict[str, Any]:
        return {"name": self.name, "function": self.reference, "options": dict(self.options)}

    def components(self) -> dict[str, str]:
        return {"own": module_name(self.reference)}

    def open(self, length: int, seed: int, real: Fill | None) -> Fill:
        function = self.function or load(self.reference)
        return OwnWindows(self.name, self.reference, function, self.options, length, seed).fill


@dataclass(frozen=True)
class Real(Source):
    """A study's real reference, which has shards and a key of its own."""

    def identity(self) -> dict[str, Any]:
        return {"real": True}

    def open(self, length: int, seed: int, real: Fill | None) -> Fill:
        assert real is not None
        return real

    @property
    def real_share(self) -> Fraction:
        return Fraction(1)


@dataclass(frozen=True)
class Mixed(Source):
    """Sources in shares. Both are by name, in the order in which their windows are dealt."""

    shares: Mapping[str, Fraction]
    sources: Mapping[str, Source]

    def identity(self) -> dict[str, Any]:
        return {
            "parts": [[str(x), self.sources[name].identity()] for name, x in self.shares.items()]
        }

    def components(self) -> dict[str, str]:
        return {
            f"{place}.{role}": module
            for place, source in enumerate(self.sources.values())
            for role, module in source.components().items()
        }

    def leaves(self) -> list[Source]:
        return [leaf for source in self.sources.values() for leaf in source.leaves()]

    @property
    def real_share(self) -> Fraction:
        return sum(
            (x * self.sources[name].real_share for name, x in self.shares.items()), Fraction()
        )

    def open(self, length: int, seed: int, real: Fill | None) -> Fill:
        fills = {name: source.open(length, seed, real) for name, source in self.sources.items()}
        return partial(self._fill, fills)

    def _fill(
        self, fills: Mapping[str, Fill], first: int, rows: np.ndarray, out: np.ndarray
    ) -> None:
        for name, own_first, places in deal(self.shares, first, len(rows)):
            fills[name](own_first, rows[places], out)


@dataclass(frozen=True)
class Augmented(Source):
    """Window i is made from window i of a corpus, so that the two differ by the change alone."""

    kind: str
    ranges: AugmentationRanges
    of: Mixed

    def identity(self) -> dict[str, Any]:
        return {"augmentation": self.kind, "ranges": self.ranges.identity(), **self.of.identity()}

    def components(self) -> dict[str, str]:
        module = f"mixpick.generators.augmentations.{self.kind}"
        return {"augmentation": module, **self.of.components()}

    def leaves(self) -> list[Source]:
        return [self, *self.of.leaves()]

    @property
    def real_share(self) -> Fraction:
        return self.of.real_share

    @cached_property
    def _stream(self) -> str:
        """One applied to another of its kind must not toss the same coins."""
        return digest(self.kind, sum(isinstance(each, Augmented) for each in self.of.leaves()))

    def open(self, length: int, seed: int, real: Fill | None) -> Fill:
        longer = length * min(self.ranges.stretch(), MAX_LENGTH // length)
        given = self.of.open(longer, seed, real)
        return partial(self._fill, self.ranges.record(), seed, given, longer)

    def _fill(
        self,
        ranges: np.void,
        seed: int,
        given: Fill,
        length: int,
        first: int,
        rows: np.ndarray,
        out: np.ndarray,
    ) -> None:
        from mixpick.generators.kernels import augmentation_kernel

        rng, kernel = new_rng(self._stream, seed), augmentation_kernel(self.kind)
        step = _POINTS_READ_AT_ONCE // length
        for row in range(0, len(rows), step):
            index, block = first + row, rows[row : row + step]
            windows = np.empty((len(block) + self.ranges.neighbours(), length), np.float32)
            given(index, np.arange(len(windows)), windows)
            if (done := kernel(rng, ranges, index, windows, block, out)) < len(block):
                raise MixpickError(f"{self.kind} takes window {index + done:,} beyond float32")
