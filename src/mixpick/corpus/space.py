"""Refusing to write more windows than the disk has room for."""

import shutil
from pathlib import Path

from mixpick.errors import MixpickError

_BYTES_PER_POINT, _BYTES_PER_START = 4, 8
_OVERHEAD = 0.03  # Headers, and the marks by which Parquet tells where a window begins.


def require_space(path: Path, count: int, length: int) -> None:
    size = count * (_BYTES_PER_POINT * length + _BYTES_PER_START) * (1 + _OVERHEAD)
    disk = shutil.disk_usage(next(folder for folder in path.absolute().parents if folder.exists()))
    if disk.total and size > disk.free:  # Some network file systems report no size at all.
        raise MixpickError(
            f"cannot write {path}: it needs {size / 1e9:,.2f} GB, "
            f"and {disk.free / 1e9:,.2f} GB are free"
        )
