"""The benchmarks by name. None is imported here, so none is part of another's key."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from mixpick.errors import unknown

if TYPE_CHECKING:
    from mixpick.benchmark.origin import Origin

ORIGINS = (
    "gift-eval",
    "embedded",
    "embedded-wide",
    "own",
)
"""Each is a module of `mixpick.benchmark.origins` that has an `ORIGIN`."""
UNIT, UNIT_PREDICTOR = "seasonal-naive", "mixpick.benchmark.naive:seasonal_naive"
"""The baseline by whose scores all others are divided."""


def origin_of(name: str) -> Origin:
    if name not in ORIGINS:
        raise unknown("origin", name, ORIGINS)
    return import_module(f"mixpick.benchmark.origins.{name.replace('-', '_')}").ORIGIN
