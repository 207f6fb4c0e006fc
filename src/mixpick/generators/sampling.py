"""Drawing windows from a source or a mixture, on any number of threads."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any

import numpy as np

from mixpick.errors import MixpickError
from mixpick.generators.catalogue import Catalogue, Mixture
from mixpick.generators.memory import require_memory
from mixpick.generators.ranges import FamilyRanges
from mixpick.generators.registry import MAX_LENGTH, MIN_LENGTH, resolve
from mixpick.generators.sources import Augmented, Family, Fill, Function, Source
from mixpick.plugins import load

Changes = Mapping[str, Mapping[str, Any]]
"""Changes to the preset's ranges, as {family: {key: value}}."""

MAX_INDEX = 10**18
MAX_THREADS = 1024
_POINTS_PER_CALL = 2**19  # Enough work for a kernel to dwarf the Python that calls it.


def generate(
    name: Mixture,
    count: int,
    *,
    length: int | None = None,
    seed: int | None = None,
    start: int = 0,
    preset: str | None = None,
    settings: Changes | None = None,
    study: Any = None,
    threads: int | None = None,
) -> np.ndarray:
    """Draw windows `start` to `start + count - 1`, as float32 of shape (count, length).

    `name` is a generator, a mixture such as "mixplus", your own `function(rng, length)` or its
    "module:name", or weights over those, such as {"kernelsynth": 3, "ets": 1}. `length` defaults to
    1024 and `seed` to 42. `preset` is "paper" (the default) or "released", and `settings` changes
    its ranges, as in {"ets": {"alpha": [0.05, 0.2]}}. `threads` defaults to all usable cores.

    `study` is a study's file, or what `load_study` returns. Its corpora, generators and
    augmentations can then be named, and its ranges, length and seed are used. Real windows come
    from its shards, and a short one ends in NaN.

    A window depends on the name, ranges, length, seed and its index, and on nothing else.

    >>> generate("waveform", 3, length=64).shape
    (3, 64)
    """
    return open_sampler(name, length, seed, preset, settings, study).draw(start, count, threads)


def open_sampler(
    name: Mixture,
    length: int | None = None,
    seed: int | None = None,
    preset: str | None = None,
    settings: Changes | None = None,
    study: Any = None,
) -> "Sampler":
    """The arguments are those of `generate`."""
    if study is not None:
        if preset or settings:
            raise MixpickError("a study has its own ranges: leave out the preset and the settings")
        # By name, so that the study's code is no part of a shard's key.
        return load("mixpick.study.export:open_sampler")(study, name, length, seed)
    if not isinstance(settings, Mapping | None):
        raise MixpickError(f"settings must map generators to their changes, got {settings!r}")
    changes = settings or {}

    def ranges_of(family: str) -> FamilyRanges:
        return resolve(family, "paper" if preset is None else preset, changes.get(family, {}))

    for family in changes:  # Also those outside the mixture, or a misspelt one would pass.
        ranges_of(family)
    if (source := Catalogue(ranges_of).mixed(name)).real_share:
        raise MixpickError("real windows come from a study's shards, so name the study too")
    return Sampler(source, 1024 if length is None else length, 42 if seed is None else seed)


def whole_number(what: str, value: Any, lowest: int, highest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise MixpickError(f"{what} must be a whole number, got {value!r}")
    if not lowest <= int(value) <= highest:
        raise MixpickError(f"{what} must be from {lowest:,} to {highest:,}, got {int(value):,}")
    return int(value)


def check_stretch(start: int, count: int) -> tuple[int, int]:
    return whole_number("start", start, 0, MAX_INDEX), whole_number("count", count, 1, MAX_INDEX)


def check_threads(threads: int | None) -> int:
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, MAX_THREADS)


def check_length(length: int) -> int:
    return whole_number("length", length, MIN_LENGTH, MAX_LENGTH)


class Sampler:
    """The endless, numbered sequence of a source's windows. Making one validates everything."""

    def __init__(self, source: Source, length: int, seed: int, real: Fill | None = None) -> None:
        self.source, self.length = source, check_length(length)
        self.seed = whole_number("seed", seed, 0, 2**64 - 1)
        self._fill, leaves = source.open(self.length, self.seed, real), source.leaves()
        self._families = frozenset(x.name for x in leaves if isinstance(x, Family))
        self._augmentations = frozenset(x.kind for x in leaves if isinstance(x, Augmented))
        self._runs_python = any(isinstance(each, Function) for each in leaves)

    def draw(self, start: int, count: int, threads: int | None = None) -> np.ndarray:
        start, count = check_stretch(start, count)
        threads = check_threads(threads)
        require_memory(count, self.length)
        out = np.empty((count, self.length), np.float32)
        if self._families or self._augmentations:
            from mixpick.generators.kernels import compile_all  # Bad input needs no numba.

            compile_all(self._families, self._augmentations)
        # Several tasks a thread even out the load, and short ones let Ctrl-C through.
        step = _POINTS_PER_CALL * max(1, len(self._families)) // self.length
        if threaded := threads > 1 and not self._runs_python:  # A user's code may not bear threads.
            step = min(step, count // (4 * threads) + 1)

        def fill(row: int) -> None:
            self._fill(start + row, np.arange(row, min(row + step, count)), out)

        if threaded:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(fill, range(0, count, step)))
        else:
            for row in range(0, count, step):
                fill(row)
        return out
