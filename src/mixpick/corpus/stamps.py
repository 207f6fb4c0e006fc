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
