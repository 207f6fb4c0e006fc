"""Blanks runs of points with NaN, as a failing sensor does."""

import math
from typing import Annotated

import numpy as np

from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    chance,
    log_uniform,
    unit,
)
from mixpick.generators.ranges import (
    Range,
    within,
)

VERSION = 1


class Ranges(AugmentationRanges):
    share: Annotated[Range[float], within(1e-6, 0.5)] = (0.01, 0.3)
    """The share of the points that is blank in the long run, log-uniform."""
    run: Annotated[Range[float], within(1, 1e6)] = (1, 50)
    """The mean length of a gap, log-uniform. Lengths are geometric."""


@compiled
def apply(rng: Rng, ranges: Ranges, x: np.ndarray, others: np.ndarray, length: int) -> np.ndarray:
    share, ending = log_uniform(rng, ranges.share), 1 / log_uniform(rng, ranges.run)
    beginning, blank = ending * share / (1 - share), chance(rng, share)
    for t in range(1, len(x) - 1):  # The ends stay, so that the window keeps its length.
        blank ^= unit(rng) < (ending if blank else beginning)
        if blank:
            x[t] = math.nan
    return x
