"""The benchmarks and baselines by name. None is imported here, so none is part of another's key."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from mixpick.errors import unknown
from mixpick.plugins import load

if TYPE_CHECKING:
    from mixpick.benchmark.origin import Origin
    from mixpick.benchmark.predictor import Predictor

ORIGINS = (
    "gift-eval",
    "embedded",
    "embedded-wide",
    "own",
)
"""Each is a module of `mixpick.benchmark.origins` that has an `ORIGIN`."""
BASELINES = {"seasonal-naive": "mixpick.benchmark.naive:seasonal_naive"}


def origin_of(name: str) -> Origin:
    if name not in ORIGINS:
        raise unknown("origin", name, ORIGINS)
    return import_module(f"mixpick.benchmark.origins.{name.replace('-', '_')}").ORIGIN


def baseline(name: str) -> Predictor:
    if name not in BASELINES:
        raise unknown("baseline", name, BASELINES)
    return load(BASELINES[name])()
