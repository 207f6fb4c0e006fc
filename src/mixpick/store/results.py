"""A result with its key, and the record that says which result some files are."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mixpick.digests import digest, file_checksum
from mixpick.errors import MixpickError
from mixpick.files import read_json, require_format, write_json

FORMAT_VERSION = 1
_TIMINGS = ("training.json", "evaluation.json")
_WINDOW_SUFFIXES = (".arrow", ".f32")
_END_BYTES = 2**16
Reads = Sequence[tuple[Callable[[], Any], Any]]


class Need(NamedTuple):
    result: "Result"
    paths: Sequence[Path]
    """Those of its files that are read."""
    with_downloads: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What one job makes."""

    rule: str
    key: str
    """A digest of its settings, the keys of its inputs, and the versions of its components."""
    files: Mapping[str, Path]
    """For each file or folder that `make` writes, its path in the study."""
    log: Path
    make: Callable[..., None] | None = None
    """Called with a scratch folder to write to and, if it runs a model or draws, the `Machine`."""
    stored_as: str | None = None
    """Its folder in the store, without the key. None if it is cheap, and the study's alone."""
    components: Mapping[str, str] = field(default_factory=dict)
    """The identity of each module whose version is in the key."""
    needs: Sequence[Need] = ()
    follows: Sequence["Result"] = ()
    """Inputs whose keys do not settle their content, such as weights from a GPU or a download."""
    repeatable: bool = False
    """Whether what follows it may be trusted while it is absent."""
    on_device: bool = False
    """Whether it depends on the precision of the device."""
    reads: Reads = ()
    """For the user's data in its key: how to take their digest, and what that was."""
    downloads: Sequence[Path] = ()
    """Files under `downloads/` without which it is of no use."""
    relabel: Callable[[Path], None] | None = None
    """Writes this study's names into a folder of its files."""
    tidy: Callable[[], None] | None = None
    """Deletes its saved progress, once it is in place."""

    def __repr__(self) -> str:
        return f"{self.path} ({self.key})"

    @property
    def path(self) -> Path:
        return next(iter(self.files.values()))

    @property
    def record_path(self) -> Path:
        return record_path(self.path)

    def need(self, *names: str) -> Need:
        """Some of its files, by default all, as the input of another result."""
        return Need(self, [self.files[name] for name in names or self.files])

    def in_study(self, name: str) -> Path:
        """The path of a file that a record lists."""
        top, _, inner = name.partition("/")
        return self.files[top] / inner

    def alone(self) -> "Result":
        """Without the recipes of its inputs, to be sent to a job."""

        def bare(other: Result) -> Result:
            return Result(other.rule, other.key, other.files, other.log, None, other.stored_as)

        needs = [need._replace(result=bare(need.result)) for need in self.needs]
        return replace(self, needs=needs, follows=[bare(each) for each in self.follows])


class Machine(NamedTuple):
    """What a job was given. None of it is part of a key."""

    threads: int = 1
    device: str = "cpu"
    checkpoint_seconds: float = 600
    card: str | None = None
    """Which of the machine's GPUs, if mixpick and not a cluster shares them out."""


@dataclass(frozen=True)
class Record:
    key: str
    precision: str | None
    followed: list[str]
    """The `content` of each result that it follows."""
    content: str
    """A digest of its files as they were made, without their timings."""
    checksums: dict[str, str]
    """Of each file, after its size and a colon."""
    components: dict[str, str]
    unverified: str | None = None
    """Why it cannot be vouched for. Such a result is never shared, nor is what is built on it."""

    @classmethod
    def of(
        cls,
        result: Result,
        files: Mapping[str, Path],
        precision: str | None,
        followed: Sequence[str],
        unverified: str | None = None,
    ) -> "Record":
        """The record of `result`, whose files and folders lie at `files`."""
        sums = checksums(files)
        content = digest({name: sums[name] for name in sums if name not in _TIMINGS})
        components = dict(result.components)
        return cls(result.key, precision, list(followed), content, sums, components, unverified)

    @property
    def entry(self) -> str:
        return entry_id(self.key, self.precision, self.followed)

    def write(self, path: Path) -> None:
        write_json(path, {"format": FORMAT_VERSION, **asdict(self)})


def entry_id(key: str, precision: str | None, followed: Sequence[str]) -> str:
    """The key, and what tells apart the results that may share it.

    >>> entry_id("0a1b", "bf16", [])
    '0a1b.bf16'
    """
    return ".".join(filter(None, [key, precision, digest(followed)[:8] if followed else None]))


def record_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.recipe")


def read_record(path: Path) -> Record | None:
    """None if it is absent or damaged, for then the files beside it are no known result."""
    try:
        values = read_json(path)
    except MixpickError:
        return None
    require_format(path, values, FORMAT_VERSION)
    del values["format"]
    return Record(**values)


def checksums(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: checksum(path) for name, path in _every_file(files)}


def checksum(path: Path) -> str:
    """Files of windows run to gigabytes, so only their ends are read. A shard's has its recipe."""
    size = path.stat().st_size
    if path.suffix not in _WINDOW_SUFFIXES:
        return f"{size}:{file_checksum(path)}"
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(0, size - _END_BYTES))
        return f"{size}:{hashlib.sha256(start + file.read()).hexdigest()}"


def _every_file(files: Mapping[str, Path]) -> Iterator[tuple[str, Path]]:
    for name, path in files.items():
        if path.is_file():
            yield name, path
        for inner in sorted(path.rglob("[!.]*")) if path.is_dir() else ():
            # Forecast settings are the study's, and no part of a run.
            if inner.is_file() and inner != path / "forecast.json":
                yield f"{name}/{inner.relative_to(path).as_posix()}", inner
