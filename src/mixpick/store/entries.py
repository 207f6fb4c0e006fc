"""The store: a folder for each result, which appears whole or not at all and never changes."""

import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from mixpick.errors import MixpickError
from mixpick.store.results import Record, Result, checksum, read_record

RECORD = "recipe.json"
_LINKED_SUFFIXES = (".arrow", ".safetensors", ".f32")
_READ_ONLY = 0o444
_ROOMS = ("benchmarks", "pools", "proposals", "proxies", "runs", "scores", "shards")
_ENDS_IN_AN_ID = re.compile(r".+-[0-9a-f]{16}(\.\w+)*")


class Entry(NamedTuple):
    folder: Path
    record: Record


class Damaged(MixpickError):
    """A file is not what its record says."""


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._listings: dict[Path, dict[str, Path]] = {}

    def find(self, result: Result, entry_id: str) -> Entry | None:
        """Whatever the study that made it called it. Each folder is listed only once."""
        if not result.stored_as:
            return None
        room = (self.root / result.stored_as).parent
        if room not in self._listings:
            self._listings[room] = {id_of(folder): folder for folder in room.glob("*")}
        folder = self._listings[room].get(entry_id)
        record = folder and read_record(folder / RECORD)
        if not folder or not record or record.entry != entry_id:
            return None
        sizes = {folder / name: int(x.partition(":")[0]) for name, x in record.checksums.items()}
        is_whole = all(path.is_file() and path.stat().st_size == sizes[path] for path in sizes)
        return Entry(folder, record) if is_whole else None

    def entries(self) -> list[Path]:
        return [folder for room in _ROOMS for folder in self._folders_in(room)]

    def scratch_folders(self) -> list[Path]:
        return self._folders_in("unfinished")

    def _folders_in(self, room: str) -> list[Path]:
        """Only those that the store named: the user may keep other things under its root."""
        return sorted(x for x in self.root.glob(f"{room}/*/") if _ENDS_IN_AN_ID.fullmatch(x.name))

    def claim(self, key: str) -> FileLock:
        """Held while a result is made, so that it is paid for once."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / key)

    @contextmanager
    def scratch(self, key: str) -> Iterator[Path]:
        """A new folder from which a result can be published. Hold the key's claim meanwhile."""
        folder = self.root / "unfinished" / f"{uuid.uuid4().hex[:8]}-{key}"
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def publish(self, result: Result, scratch: Path, record: Record) -> Entry:
        """Move `scratch` into the store, in place of any entry that has the same id."""
        record.write(scratch / RECORD)
        for name in (*record.checksums, RECORD):
            with suppress(PermissionError):  # A link to another user's file, read-only already.
                (scratch / name).chmod(_READ_ONLY)
        folder = self.root / f"{result.stored_as}-{record.entry}"
        folder.parent.mkdir(parents=True, exist_ok=True)
        for earlier in folder.parent.glob(f"*-{record.entry}"):
            self.remove(earlier)
        scratch.rename(folder)
        self._listings.get(folder.parent, {})[record.entry] = folder
        return Entry(folder, record)

    def remove(self, folder: Path) -> None:
        """It leaves its place at once, so a kill leaves no part of it there."""
        with self.scratch(id_of(folder)) as bin_, suppress(FileNotFoundError):
            folder.rename(bin_ / folder.name)


def id_of(folder: Path) -> str:
    return folder.name.rpartition("-")[2]


def key_of(folder: Path) -> str:
    return id_of(folder).partition(".")[0]


def copy_files(record: Record, source: Callable[[str], Path], into: Path) -> None:
    """Copy and check a result's files. Large ones are hard links where the disk allows it."""
    for name, expected in record.checksums.items():
        original, copy = source(name), into / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not original.is_file():
            raise Damaged(f"{original} is missing")
        if not _link(original, copy):
            shutil.copyfile(original, copy)
            with copy.open("rb") as written:
                os.fsync(written.fileno())
        if checksum(copy) != expected:
            raise Damaged(f"{original} has changed since it was made")


def _link(original: Path, copy: Path) -> bool:
    if original.suffix not in _LINKED_SUFFIXES:
        return False
    try:
        copy.hardlink_to(original)
    except OSError:  # Another disk, or one that has no hard links.
        return False
    return True
