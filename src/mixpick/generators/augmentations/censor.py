"""Clips from above or below, at one of the window's own values (TiRex, arXiv:2505.23719)."""

import numpy as np

from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    below,
    chance,
)
from mixpick.generators.ranges import (
    Probability,
)

VERSION = 1


class Ranges(AugmentationRanges):
    above: Probability = 0.5
    """The chance that high values are clipped, and not low ones."""


@compiled
def apply(rng: Rng, ranges: Ranges, x: np.ndarray, others: np.ndarray, length: int) -> np.ndarray:
    # A value at a random place is a uniform quantile, and needs no sort.
    limit, above = x[below(rng, len(x))], chance(rng, ranges.above)
    for t in range(len(x)):
        if x[t] > limit if above else x[t] < limit:
            x[t] = limit
    return x
