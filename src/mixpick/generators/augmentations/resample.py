"""Changes the sampling rate. Real windows have a fixed length, so downsampling shortens them."""

from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.augmentations.base import AugmentationRanges
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    integer,
    variant,
)
from mixpick.generators.ranges import (
    Range,
    Weights,
    within,
)

VERSION = 1
EVERY, MEAN, INTERPOLATE = range(3)


class Ranges(AugmentationRanges):
    factor: Annotated[Range[int], within(2, 16)] = (2, 4)
    """The factor k. It is lowered if k times the length would exceed the longest window."""
    method: Weights = Field({"every": 1, "mean": 1, "interpolate": 1})
    """Every k-th point, the means of k points, or k points on the line for each step."""

    def stretch(self) -> int:
        return self.factor[1] if self.method["every"] or self.method["mean"] else 1


@compiled
def apply(rng: Rng, ranges: Ranges, x: np.ndarray, others: np.ndarray, length: int) -> np.ndarray:
    factor, method = integer(rng, ranges.factor), variant(rng, ranges.method)
    if method == INTERPOLATE:
        y = np.empty(min(length, (len(x) - 1) * factor + 1))
        for t in range(len(y)):
            step, part = divmod(t, factor)
            y[t] = x[step] + ((x[step + 1] - x[step]) * part / factor if part else 0.0)
        return y
    factor = min(factor, others.shape[1] // length, len(x) // 2)
    y, averaged = np.zeros(min(length, len(x) // factor)), factor if method == MEAN else 1
    for t in range(len(y)):
        for part in range(averaged):
            y[t] += x[t * factor + part] / averaged
    return y
