"""Adds up scaled windows with random weights: Chronos's TSMixup (arXiv:2403.07815)."""

import math
from typing import Annotated, Literal

import numpy as np

from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    below,
    gammas,
    integer,
)
from mixpick.generators.ranges import (
    Probability,
    Range,
    within,
)
from mixpick.generators.signals import total

VERSION = 1
_NEIGHBOURS = 16
MEAN, DEVIATION = range(2)


class Ranges(AugmentationRanges):
    chance: Probability = 1.0
    """The chance that a window is changed at all."""
    parts: Annotated[Range[int], within(1, _NEIGHBOURS + 1)] = (1, 3)
    """How many windows are added: this one, and others among the next 16."""
    concentration: Annotated[float, within(0.1, 1e6)] = 1.5
    """The concentration of the weights' Dirichlet distribution."""
    scaling: Literal["mean", "deviation"] = "mean"
    """Divide each window by its mean absolute value, either as it is or after centring it."""

    def neighbours(self) -> int:
        return _NEIGHBOURS


@compiled
def apply(rng: Rng, ranges: Ranges, x: np.ndarray, others: np.ndarray, length: int) -> np.ndarray:
    weights = gammas(rng, integer(rng, ranges.parts), ranges.concentration)
    whole, y = total(weights), np.zeros(len(x))
    _add_scaled(y, x, weights[0] / whole, ranges.scaling == DEVIATION)
    left = len(weights) - 1
    for row in range(_NEIGHBOURS):
        if below(rng, _NEIGHBOURS - row) < left:
            for t in range(len(x)):
                x[t] = others[row, t]
            _add_scaled(y, x, weights[left] / whole, ranges.scaling == DEVIATION)
            left -= 1
    return y


@compiled
def _add_scaled(y: np.ndarray, x: np.ndarray, weight: float, centred: bool) -> None:
    """A point that is missing in one window is missing in the sum."""
    centre, size, count = 0.0, 0.0, 0
    for t in range(len(x)):
        if not math.isnan(x[t]):
            centre += x[t]
            size += abs(x[t])
            count += 1
    centre = centre / count if centred else 0.0
    if centred:
        size = 0.0
        for t in range(len(x)):
            size += 0.0 if math.isnan(x[t]) else abs(x[t] - centre)
    factor = weight * count / size if size > 0 else 0.0
    for t in range(len(x)):
        y[t] += factor * (x[t] - centre)
