"""Compiles a family into a kernel that fills rows of an array, and caches it on disk.

Kernels use no fast-math, so a result does not depend on how the compiler vectorised a loop.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from mixpick.generators.compiler import compile_kernel
from mixpick.generators.randomness import Rng, new_rng, start_stream
from mixpick.generators.registry import load_family
from mixpick.logs import progress

Kernel = Callable[[Rng, np.void, int, np.ndarray, np.ndarray], int]
"""`kernel(rng, ranges, first, rows, out)` puts the windows from `first` on in `out[rows]`.

It returns how many it drew before one that was not finite.
"""


@cache
def load_kernels(names: tuple[str, ...]) -> dict[str, Kernel]:
    kernels = {}
    with progress("compiling, on first use only", len(names), "generators") as meter:
        for name in names:
            kernels[name] = load_kernel(name)
            meter.update()
    return kernels


@cache
def load_kernel(name: str) -> Kernel:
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

    rows, out = np.empty(0, np.int64), np.empty((0, 0), np.float32)
    example = new_rng(name, 0), family.Ranges().record(), 0, rows, out
    return compile_kernel(fill, name, [__name__, family.__name__], example)
