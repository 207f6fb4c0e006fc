"""Noticing that data in a user's folder have changed, without reading them."""

from collections.abc import Iterable
from pathlib import Path

from mixpick.fingerprints import digest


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
