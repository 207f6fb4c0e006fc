"""Drawing windows from one family or a mixture, on any number of threads."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any

import numpy as np

from mixpick.errors import MixpickError
from mixpick.generators.memory import require_memory
from mixpick.generators.mixture import Mixture, deal, family_shares
from mixpick.generators.randomness import new_rng
from mixpick.generators.registry import MAX_LENGTH, MIN_LENGTH, resolve

Changes = Mapping[str, Mapping[str, Any]]
"""Changes to the preset's ranges, as {family: {key: value}}."""

MAX_INDEX = 10**18
MAX_THREADS = 1024
_POINTS_PER_CALL = 2**19  # Enough work for a kernel to dwarf the Python that calls it.


def generate(
    name: Mixture,
    count: int,
    *,
    length: int = 1024,
    seed: int = 42,
    start: int = 0,
    preset: str = "paper",
    settings: Changes | None = None,
    threads: int | None = None,
) -> np.ndarray:
    """Draw windows `start` to `start + count - 1`, as float32 of shape (count, length).

    `name` is a generator, "mixed11", or weights such as {"kernelsynth": 3, "ets": 1}. `preset` is
    "paper" or "released", and `settings` changes its ranges, as in {"ets": {"alpha": [0.05, 0.2]}}.
    `threads` defaults to all the cores that this process may use.

    A window depends on the name, ranges, length, seed and its index, and on nothing else.

    >>> generate("waveform", 3, length=64).shape
    (3, 64)
    """
    sampler = Sampler(name, length=length, seed=seed, preset=preset, settings=settings)
    return sampler.draw(start, count, threads)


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


class Sampler:
    """The endless, numbered sequence of a mixture's windows. Making one validates everything."""

    def __init__(
        self, name: Mixture, *, length: int, seed: int, preset: str, settings: Changes | None
    ) -> None:
        self.shares = family_shares(name)
        self.length = whole_number("length", length, MIN_LENGTH, MAX_LENGTH)
        self.seed = whole_number("seed", seed, 0, 2**64 - 1)
        if not isinstance(settings, Mapping | None):
            raise MixpickError(f"settings must map generators to their changes, got {settings!r}")
        # Changes to families outside the mixture are checked too, or a misspelt one would pass.
        changes = settings or {}
        named = (*changes, *self.shares)
        resolved = {family: resolve(family, preset, changes.get(family, {})) for family in named}
        self.ranges = {family: resolved[family] for family in self.shares}
        self._records = {family: ranges.record() for family, ranges in self.ranges.items()}

    def draw(self, start: int, count: int, threads: int | None) -> np.ndarray:
        start, count = check_stretch(start, count)
        threads = check_threads(threads)
        require_memory(count, self.length)
        out = np.empty((count, self.length), np.float32)
        from mixpick.generators.kernels import load_kernels  # Bad input is refused without numba.

        kernels = load_kernels(tuple(self.shares))
        # Several tasks a thread even out the load, and short ones let Ctrl-C through.
        step = _POINTS_PER_CALL * len(kernels) // self.length
        if threads > 1:
            step = min(step, count // (4 * threads) + 1)

        def fill(row: int) -> None:
            self._fill(kernels, start + row, out[row : row + step])

        if threads == 1:
            for row in range(0, count, step):
                fill(row)
        else:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(fill, range(0, count, step)))
        return out

    def _fill(self, kernels: Mapping[str, Callable[..., int]], start: int, out: np.ndarray) -> None:
        for family, first, rows in deal(self.shares, start, len(out)):
            rng = new_rng(family, self.seed)
            done = kernels[family](rng, self._records[family], first, rows, out)
            if done < len(rows):
                raise MixpickError(
                    f"window {first + done:,} of {family} is not finite in float32: "
                    f"the settings of {family} let it diverge, so narrow their ranges"
                )
