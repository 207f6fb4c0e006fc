"""Compiles a family into a kernel that fills rows of an array, and caches it on disk.

Kernels use no fast-math, so a result does not depend on how the compiler vectorised a loop.
"""

import math
import pickle
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from numba.extending import register_jitable

from mixpick.digests import digest
from mixpick.generators import jit
from mixpick.generators.randomness import Rng, new_rng, start_stream
from mixpick.generators.registry import load_family
from mixpick.logs import progress
from mixpick.store.code import code_version

Kernel = Callable[[Rng, np.void, int, np.ndarray, np.ndarray], int]
"""`kernel(rng, ranges, first, rows, out)` puts the windows from `first` on in `out[rows]`.

It returns how many it drew before one that was not finite.
"""
_registering = threading.Lock()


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

    # numba names its cache files after the function. Left to itself, it would miss edits to the
    # functions that `fill` calls, and jobs on different processors could race for one file.
    machine = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), numba.__version__
    fill.__qualname__ = f"{name}_{digest(code_version(__name__, family.__name__), machine)}"
    rows, out = np.empty(0, np.int64), np.empty((0, 0), np.float32)
    signature = tuple(map(numba.typeof, (new_rng(name, 0), family.Ranges().record(), 0, rows, out)))
    register_marked()
    try:
        return _compile(fill, signature, on_disk=not jit.edited_since_import())
    except (RuntimeError, OSError):  # No folder can be written, or the disk is full.
        return _compile(fill, signature, on_disk=False)


def register_marked() -> None:
    """Make the functions marked `compiled` so far callable from numba."""
    with _registering:
        while jit.unregistered:
            function, options = jit.unregistered.pop()
            register_jitable(error_model="numpy", **options)(function)


def _compile(function: Kernel, signature: tuple[Any, ...], on_disk: bool) -> Kernel:
    kernel = numba.njit(nogil=True, error_model="numpy", cache=on_disk)(function)
    try:
        kernel.compile(signature)
    except (EOFError, pickle.UnpicklingError):  # A crash cut a cache file short.
        kernel.recompile()  # Forgets what is cached.
        kernel.compile(signature)
    return kernel
