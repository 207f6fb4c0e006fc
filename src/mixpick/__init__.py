"""Find out what to pretrain a time-series foundation model on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mixpick.generators.sampling import generate
    from mixpick.generators.stream import WindowStream

__all__ = ["WindowStream", "generate"]

# Loaded on first use, so that the command line and a dry run start without numba or torch.
_HOMES = {"generate": "mixpick.generators.sampling", "WindowStream": "mixpick.generators.stream"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
