"""Methods that remember their answers."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

_Method = TypeVar("_Method", bound=Callable[..., Any])


def once(method: _Method) -> _Method:
    """Equal arguments give the very same result, by which a plan knows it."""

    @wraps(method)
    def remembering(self: Any, *arguments: Any) -> Any:
        known = vars(self).setdefault("_known", {})
        if (method, arguments) not in known:
            known[method, arguments] = method(self, *arguments)
        return known[method, arguments]

    return remembering  # type: ignore[return-value]


def forget(owner: object) -> None:
    """Have its `once` methods answer afresh."""
    vars(owner).pop("_known", None)
