"""Multiplies by a piecewise linear curve (TiRex, arXiv:2505.23719)."""

from typing import Annotated

import numpy as np

from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    integer,
    normals,
)
from mixpick.generators.ranges import (
    Range,
    Spread,
    within,
)

VERSION = 1


class Ranges(AugmentationRanges):
    knots: Annotated[Range[int], within(0, 1000)] = (0, 5)
    """The number of bends in the curve. They are evenly spaced."""
    spread: Spread = 1.0
    """The standard deviation of the curve at its bends and ends. Its mean is one."""


@compiled
def apply(rng: Rng, ranges: Ranges, x: np.ndarray, others: np.ndarray, length: int) -> np.ndarray:
    pieces = 1 + integer(rng, ranges.knots)
    heights = normals(rng, pieces + 1, ranges.spread)
    for t in range(len(x)):
        place = t * pieces / (len(x) - 1)
        piece = min(int(place), pieces - 1)
        x[t] *= 1 + heights[piece] + (place - piece) * (heights[piece + 1] - heights[piece])
    return x
