"""Marks functions for numba without importing it, so that reading settings stays quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

unregistered: list[tuple[Callable[..., Any], dict[str, bool]]] = []
"""Marked functions that numba does not know yet, with their options."""
_modified_at_import: dict[Path, int] = {}


def compiled(function: _Function, **options: bool) -> _Function:
    """Let kernels call `function`. It is compiled with the first kernel that does."""
    source = Path(function.__code__.co_filename)
    if source not in _modified_at_import:
        _modified_at_import[source] = source.stat().st_mtime_ns
    unregistered.append((function, options))
    return function


def inlined(function: _Function) -> _Function:
    """Like `compiled`, for a function so short that calling it would cost more than its work."""
    return compiled(function, forceinline=True)


def edited_since_import() -> bool:
    """Whether the files on disk may no longer be the code that this process runs."""
    return any(path.stat().st_mtime_ns != then for path, then in _modified_at_import.items())
