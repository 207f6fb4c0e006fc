"""Noticing that data in a user's file or folder have changed."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from mixpick.fingerprints import digest


@cache
def file_stamp(path: Path) -> str:
    """A digest of the file's name and bytes. Moving it, or saving it unchanged, keeps it."""
    with path.open("rb") as file:
        return digest(path.name, hashlib.file_digest(file, "sha256").hexdigest())


def reading_mb(path: Path) -> float:
    """The memory that reading a user's file may take. Compressed formats unpack to far more."""
    return 2000 + min(path.stat().st_size / 1e6 * (8 if path.suffix == ".csv" else 100), 22_000)


def data_stamp(root: Path, folders: Iterable[str]) -> str:
    """A digest of the names, sizes and times of the Arrow files. Moving `root` keeps it."""
    return digest(
        [
            (folder, file.name, (status := file.stat()).st_size, int(status.st_mtime))
            for folder in sorted(folders)
            for file in sorted((root / folder).glob("*.arrow"))
            # `datasets` leaves cache files beside the data that it reads.
            if file.is_file() and not file.name.startswith("cache-")
        ]
    )
