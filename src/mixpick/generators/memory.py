"""Refusing an array that does not fit. The system would grant it, and kill the process later."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mixpick.errors import MixpickError

_ALWAYS_FITS = 2**27  # Asking the system would cost a small draw more than the draw itself.
_GROUPS_OF_PROCESS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By controller: version 2 of control groups names none.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def require_memory(count: int, length: int) -> None:
    size = count * length * np.dtype(np.float32).itemsize
    if size > _ALWAYS_FITS and size > (room := _room()):
        raise MixpickError(
            f"{count:,} windows of length {length:,} do not fit in memory: they need "
            f"{size / 1e9:,.1f} GB, and there are {room / 1e9:,.1f}. Draw fewer at a time, or "
            "write them to a file with `mixpick generate`"
        )


def _room() -> int:
    import psutil

    process = psutil.Process()
    used = process.memory_info().rss
    rooms = [psutil.virtual_memory().available, *(limit - used for limit in _group_limits())]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        rooms.append(limit - process.memory_info().vms)
    return max(0, min(rooms))


def _group_limits() -> Iterator[int]:
    """The bytes that a container or a SLURM job allows this process."""
    lines = _GROUPS_OF_PROCESS.read_text().splitlines() if _GROUPS_OF_PROCESS.exists() else []
    for _, controller, name in (line.split(":", 2) for line in lines):
        if controller in _LIMIT_FILES:
            group = Path(name.lstrip("/"))
            for folder in (group, *group.parents):
                file = _GROUPS / controller / folder / _LIMIT_FILES[controller]
                if file.exists() and (limit := file.read_text().strip()).isdigit():
                    yield int(limit)
