"""Compiles a family or an augmentation into a kernel that fills rows of an array, and caches it.

Kernels use no fast-math, so a result does not depend on how the compiler vectorised a loop.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from mixpick.generators.compiler import compile_kernel
from mixpick.generators.randomness import Rng, chance, new_rng, start_stream
from mixpick.generators.registry import load_augmentation, load_family
from mixpick.logs import progress

Kernel = Callable[..., int]
"""It fills `out[rows]` from window `first` on, and counts those before one that overflows."""
_ROWS, _OUT = np.empty(0, np.int64), np.empty((0, 0), np.float32)


@cache
def compile_all(families: frozenset[str], augmentations: frozenset[str]) -> None:
    """With a progress bar, and before any thread wants one."""
    loads = [partial(family_kernel, name) for name in sorted(families)]
    loads += [partial(augmentation_kernel, kind) for kind in sorted(augmentations)]
    with progress("compiling, on first use only", len(loads), "generators") as meter:
        for load in loads:
            load()
            meter.update()


@cache
def family_kernel(name: str) -> Kernel:
    family = load_family(name)
    draw = family.draw

    def fill(rng: Rng, ranges: np.void, first: int, rows: np.ndarray, out: np.ndarray) -> int:
        for done in range(len(rows)):
            start_stream(rng, first + done)
            window, row = draw(rng, ranges, out.shape[1]), out[rows[done]]
            finite = True
            for i in range(len(row)):
                row[i] = window[i]
                finite &= abs(row[i]) < math.inf
            if not finite:
                return done
        return len(rows)

    example = new_rng(name, 0), family.Ranges().record(), 0, _ROWS, _OUT
    return compile_kernel(fill, name, [__name__, family.__name__], example)


@cache
def augmentation_kernel(kind: str) -> Kernel:
    augmentation = load_augmentation(kind)
    apply = augmentation.apply

    def fill(
        rng: Rng, ranges: Any, first: int, windows: np.ndarray, rows: np.ndarray, out: np.ndarray
    ) -> int:
        for done in range(len(rows)):
            start_stream(rng, first + done)
            size, row = windows.shape[1], out[rows[done]]
            while size and math.isnan(windows[done, size - 1]):
                size -= 1
            window = np.empty(size)
            for i in range(size):
                window[i] = windows[done, i]
            if chance(rng, ranges.chance) and size > 1:
                window = apply(rng, ranges, window, windows[done + 1 :], len(row))
            finite = True
            for i in range(len(row)):
                row[i] = window[i] if i < len(window) else math.nan
                finite &= abs(row[i]) != math.inf
            if not finite:
                return done
        return len(rows)

    example = new_rng(kind, 0), augmentation.Ranges().record(), 0, _OUT, _ROWS, _OUT
    return compile_kernel(fill, kind, [__name__, augmentation.__name__], example)
