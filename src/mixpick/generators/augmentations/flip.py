"""Changes the sign."""

import numpy as np

from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
)

VERSION = 1


class Ranges(AugmentationRanges):
    pass


@compiled
def apply(rng: Rng, ranges: Ranges, x: np.ndarray, others: np.ndarray, length: int) -> np.ndarray:
    for t in range(len(x)):
        x[t] = -x[t]
    return x
