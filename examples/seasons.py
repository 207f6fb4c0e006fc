"""A generator of one's own: a random profile that repeats, on a drifting level."""

import numpy as np


def profiles(rng: np.random.Generator, length: int, periods: list[int]) -> np.ndarray:
    season = np.resize(rng.normal(size=rng.choice(periods)), length)
    level = rng.normal(scale=rng.uniform(0, 0.1), size=length).cumsum()
    return rng.uniform(0, 10) + level + season + rng.normal(scale=rng.uniform(0, 0.5), size=length)
