"""StepFunction: piecewise constant series (Table 12 of the paper)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import Rng, below, chance, gammas, normals, uniform, variant
from mixpick.generators.ranges import (
    FamilyRanges,
    Probability,
    Range,
    SignedRange,
    Spread,
    SpreadRange,
    UnitRange,
    Weights,
    within,
)
from mixpick.generators.signals import add, integrate, total

VERSION = 1
UNIFORM, RANDOM_WALK, CLUSTERED = range(3)
HARD, RAMP, SIGMOID = range(3)
MIN_SEGMENTS, MIN_SEGMENT_LENGTH, MIN_TRANSITION_WIDTH = 3, 2, 3


class Ranges(FamilyRanges):
    """The window is cut into at least three segments, each with a level. Ramps or sigmoids may
    soften the edges, and noise comes last.
    """

    last_segment: Probability = 0.15
    """There are 2 + Geometric(this) segments, and at most a quarter as many as points."""
    concentration: Annotated[Range[float], within(0.1, 1e6)] = (0.5, 2.0)
    """Dirichlet concentration of the segments' lengths."""
    levels: Weights = Field({"uniform": 1, "random_walk": 1, "clustered": 1})
    """How the segments get their levels."""
    uniform_level: SignedRange = (-5, 5)
    """Each uniform level."""
    random_walk_start: SignedRange = (-3, 3)
    """Where a walk starts, before an offset of one more step with a spread of its own."""
    random_walk_std: SpreadRange = (0.3, 2.0)
    """Standard deviation of a walk's steps."""
    clusters: Annotated[Range[int], within(1, 1000)] = (2, 5)
    """The number of clusters, which is at most that of segments."""
    cluster_centre: SignedRange = (-5, 5)
    """Each cluster's level."""
    cluster_jitter: Spread = 0.1
    """Standard deviation of a segment around its cluster."""
    transition: Weights = Field({"hard": 0.5, "ramp": 0.3, "sigmoid": 0.2})
    """The shape of all of a window's transitions."""
    transition_width: UnitRange = (0.01, 0.05)
    """Width of each ramp or sigmoid, as a share of the window."""
    sigmoid_steepness: SpreadRange = (5, 15)
    """Steepness of each sigmoid."""
    with_noise: Probability = 0.7
    """Chance of Gaussian noise."""
    noise_std: SpreadRange = (0.01, 0.3)
    """Its standard deviation."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    segments = MIN_SEGMENTS
    while segments < length // 4 and not chance(rng, ranges.last_segment):
        segments += 1
    sizes = segment_sizes(rng, segments, uniform(rng, ranges.concentration), length)
    levels = _levels(rng, ranges, segments)

    y = np.empty(length)
    edge = 0
    for k in range(segments):
        y[edge : edge + sizes[k]].fill(levels[k])
        edge += sizes[k]
    transition = variant(rng, ranges.transition)
    if transition != HARD:
        edge = 0
        for k in range(segments - 1):
            edge += sizes[k]
            width = max(MIN_TRANSITION_WIDTH, int(uniform(rng, ranges.transition_width) * length))
            steepness = uniform(rng, ranges.sigmoid_steepness)
            around = y[max(0, edge - width // 2) : edge + width // 2]
            for i in range(len(around)):
                share = i / (len(around) - 1)
                if transition == SIGMOID:
                    share = 1 / (1 + math.exp(-steepness * (share - 0.5)))
                around[i] = levels[k] + (levels[k + 1] - levels[k]) * share
    if chance(rng, ranges.with_noise):
        add(y, normals(rng, length, uniform(rng, ranges.noise_std)))
    return y


@compiled
def segment_sizes(rng: Rng, segments: int, concentration: float, length: int) -> np.ndarray:
    proportions = gammas(rng, segments, concentration)
    scale = length / total(proportions)
    sizes = np.empty(segments, np.int64)
    missing = length
    for k in range(segments):
        sizes[k] = max(MIN_SEGMENT_LENGTH, int(proportions[k] * scale))
        missing -= sizes[k]
    for _ in range(missing):
        sizes[below(rng, segments)] += 1
    for _ in range(-missing):
        sizes[np.argmax(sizes)] -= 1
    return sizes


@compiled
def _levels(rng: Rng, ranges: Ranges, segments: int) -> np.ndarray:
    mode = variant(rng, ranges.levels)
    if mode == RANDOM_WALK:
        steps = normals(rng, segments, uniform(rng, ranges.random_walk_std))
        offset = normals(rng, 1, uniform(rng, ranges.random_walk_std))[0]
        steps[0] += uniform(rng, ranges.random_walk_start) + offset
        return integrate(steps)
    if mode == UNIFORM:
        levels = np.empty(segments)
        for k in range(segments):
            levels[k] = uniform(rng, ranges.uniform_level)
        return levels
    fewest, most = min(int(ranges.clusters[0]), segments), min(int(ranges.clusters[1]), segments)
    centres = np.empty(fewest + below(rng, most - fewest + 1))
    for k in range(len(centres)):
        centres[k] = uniform(rng, ranges.cluster_centre)
    levels = normals(rng, segments, ranges.cluster_jitter)
    for k in range(segments):
        levels[k] += centres[below(rng, len(centres))]
    return levels
