"""Compiles a kernel with numba, and caches it on disk."""

import pickle
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.extending import register_jitable

from mixpick.digests import digest
from mixpick.generators import jit
from mixpick.store.code import code_version

_registering = threading.Lock()


def compile_kernel(
    function: Callable[..., Any], name: str, modules: Sequence[str], example: Sequence[Any]
) -> Callable[..., Any]:
    """`function`, for arguments like those of `example`. An edit to `modules` compiles it anew."""
    # numba names its cache files after the function. Left to itself, it would miss edits to the
    # functions that it calls, and jobs on different processors could race for one file.
    machine = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), numba.__version__
    function.__qualname__ = f"{name}_{digest(code_version(*modules), machine)}"
    signature = tuple(map(numba.typeof, example))
    register_marked()
    try:
        return _compile(function, signature, on_disk=not jit.edited_since_import())
    except (RuntimeError, OSError):  # No folder can be written, or the disk is full.
        return _compile(function, signature, on_disk=False)


def register_marked() -> None:
    """Make the functions marked `compiled` so far callable from numba."""
    with _registering:
        while jit.unregistered:
            function, options = jit.unregistered.pop()
            register_jitable(error_model="numpy", **options)(function)


def _compile(
    function: Callable[..., Any], signature: tuple[Any, ...], on_disk: bool
) -> Callable[..., Any]:
    kernel = numba.njit(nogil=True, error_model="numpy", cache=on_disk)(function)
    try:
        kernel.compile(signature)
    except (EOFError, pickle.UnpicklingError):  # A crash cut a cache file short.
        kernel.recompile()  # Forgets what is cached.
        kernel.compile(signature)
    return kernel
