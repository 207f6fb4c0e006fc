"""Short digests of settings and of files."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def digest(*values: Any) -> str:
    """A digest of JSON values that ignores the order of keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digest(path: Path) -> str:
    """A digest of a user's file, by name and bytes. Moving it, or saving it unchanged, keeps it."""
    return digest(path.name, file_checksum(path))


def folder_digest(root: Path, folders: Iterable[str]) -> str:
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
