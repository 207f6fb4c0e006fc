"""Users' own generators: plain functions of a random generator and a length."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import Field, JsonValue, model_validator

from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.settings import Reference, Settings

_PROBED_WINDOWS = 200
_USE_RNG = "take every random number from `rng`, and set no seed"


class OwnGenerator(Settings):
    function: Reference
    """`module:function`. It is called as `function(rng, length, **options)` for each window."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """Its further arguments."""

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_function(cls, values: Any) -> Any:
        return {"function": values} if isinstance(values, str) else values


class OwnWindows:
    """The numbered sequence of a user's windows. Each has a random stream of its own."""

    def __init__(
        self,
        name: str,
        reference: str,
        function: Callable[..., Any],
        options: Mapping[str, Any],
        length: int,
        seed: int,
    ) -> None:
        self.function, self.options, self.length, self.seed = function, options, length, seed
        self.label = f"the generator {name} ({reference})"
        self.stream = int(digest(name), 16)
        try:
            with suppress(ValueError):  # A compiled function may not tell its signature.
                inspect.signature(self.function).bind("rng", length, **self.options)
        except TypeError as error:
            raise MixpickError(
                f"{self.label} must take (rng, length, **options): {error}"
            ) from None
        first = self._window(0)
        if not np.array_equal(first, self._window(0)):
            raise MixpickError(f"{self.label} does not repeat: {_USE_RNG}")
        if all(np.array_equal(first, self._window(index)) for index in range(1, _PROBED_WINDOWS)):
            raise MixpickError(f"{self.label} draws the same window every time: {_USE_RNG}")

    def fill(self, first: int, rows: np.ndarray, out: np.ndarray) -> None:
        for index, row in enumerate(rows, first):
            out[row] = self._window(index)

    def _window(self, index: int) -> np.ndarray:
        rng = np.random.default_rng(
            np.random.SeedSequence(self.seed, spawn_key=(self.stream, index))
        )
        try:
            window = np.asarray(self.function(rng, self.length, **self.options))
        except Exception as error:
            # Not a MixpickError: the traceback through the user's own code is what they need.
            raise RuntimeError(
                f"{self.label} failed at window {index} with {type(error).__name__}: {error}"
            ) from error
        if window.shape != (self.length,) or window.dtype.kind not in "biuf":
            raise MixpickError(
                f"{self.label} must return real numbers of shape ({self.length},), "
                f"but window {index} is {window.dtype} of shape {window.shape}"
            )
        with np.errstate(over="ignore"):
            window = window.astype(np.float32)
        if not np.isfinite(window).all():
            raise MixpickError(f"{self.label}: window {index} is not finite in float32")
        return window
