"""Judging a device's numbers against those of fp32 on the CPU."""

import numpy as np
from numpy.typing import ArrayLike

from mixpick.errors import MixpickError

_REMEDY = (
    "Check again with TORCH_COMPILE_DISABLE=1. If that fails too, try another build of torch or "
    "another card (docs/gpu.md)"
)


def relative_error(found: ArrayLike, expected: ArrayLike) -> float:
    """The length of the difference, over that of `expected`.

    >>> relative_error([3, 5], [3, 4])
    0.2
    """
    found, expected = np.asarray(found, np.float64), np.asarray(expected, np.float64)
    return float(np.linalg.norm(found - expected) / (np.linalg.norm(expected) or 1))


def require_finite(what: str, values: ArrayLike) -> None:
    if not np.isfinite(values).all():
        raise MixpickError(f"a result is not a number: {what}. {_REMEDY}")


def require_within(what: str, error: float, allowed: float) -> None:
    if not error <= allowed:
        raise MixpickError(
            f"a result is wrong: {what} is {error:.1%} away from fp32 on the CPU, and rounding "
            f"explains at most {allowed:.0%}. {_REMEDY}"
        )
