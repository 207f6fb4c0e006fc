"""Sources of windows by index. A study draws the shards of each, and keys them by its identity."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mixpick.generators.own import OwnGenerator
from mixpick.generators.ranges import FamilyRanges
from mixpick.plugins import load, module_name

_WRITER = "mixpick.corpus.synthetic"


class Source(ABC):
    """Window i depends on the source's identity and components, the length, the seed and i."""

    @abstractmethod
    def identity(self) -> dict[str, Any]: ...

    @abstractmethod
    def components(self) -> dict[str, str]:
        """The modules that shape its windows, by their roles."""

    @abstractmethod
    def write(self, shard: Path, rows: range, threads: int, **recipe: Any) -> None:
        """`recipe` has the `length`, the `seed`, and the version of the `code`."""


@dataclass(frozen=True)
class Family(Source):
    name: str
    ranges: FamilyRanges

    def identity(self) -> dict[str, Any]:
        return {"family": self.name, "ranges": self.ranges.identity()}

    def components(self) -> dict[str, str]:
        return {"writer": _WRITER, "family": f"mixpick.generators.{self.name}"}

    def write(self, shard: Path, rows: range, threads: int, **recipe: Any) -> None:
        options = {"start": rows.start, "settings": {self.name: self.ranges.plain()}, **recipe}
        load(f"{_WRITER}:write_generated")(shard, self.name, len(rows), threads=threads, **options)


@dataclass(frozen=True)
class Function(Source):
    """A user's own generator. Its name seeds it."""

    name: str
    generator: OwnGenerator

    def identity(self) -> dict[str, Any]:
        return {"name": self.name, **self.generator.identity()}

    def components(self) -> dict[str, str]:
        return {"writer": _WRITER, "own": module_name(self.generator.function)}

    def write(self, shard: Path, rows: range, threads: int, **recipe: Any) -> None:
        described = self.name, self.generator.plain(), len(rows)
        load(f"{_WRITER}:write_own")(shard, *described, start=rows.start, **recipe)
