"""A context as the simple forecasts need it: of unit size, and without gaps."""

import math

import numpy as np

from mixpick.generators.jit import compiled

_FURTHEST = 1e4


@compiled
def typical_distance(context: np.ndarray) -> float:
    """From the last value, among those that differ. Fourth roots keep an outlier from ruling it."""
    total, count = 0.0, 0
    for value in context:
        distance = abs(value - context[-1])
        if distance > 0:
            total += math.sqrt(math.sqrt(distance))
            count += 1
    return (total / max(count, 1)) ** 4


@compiled
def standardise(context: np.ndarray, unit: float) -> tuple[np.ndarray, np.ndarray]:
    """Distances from the last value in `unit`s, with lines across gaps, and which were observed."""
    x, seen, before = np.empty(len(context), np.float32), np.empty(len(context), np.bool_), 0
    for t in range(len(x)):
        seen[t] = not math.isnan(context[t])
        if seen[t]:
            x[t] = min(max((context[t] - context[-1]) / unit, -_FURTHEST), _FURTHEST)
            for gap in range(before + 1, t):
                x[gap] = x[before] + (x[t] - x[before]) * (gap - before) / (t - before)
            before = t
    return x, seen


@compiled
def repeat_season_in_gaps(x: np.ndarray, seen: np.ndarray, period: int) -> None:
    """Bend each gap's line as the cycle before was bent. A gap of a whole cycle repeats that."""
    before = 0
    for t in range(1, len(x)):
        if not seen[t]:
            continue
        if t - before > 1 and before >= period > 1:
            left, right = x[before] - x[before - period], x[t] - x[t - period]
            for gap in range(before + 1, t):
                rise = left + (right - left) * (gap - before) / (t - before)
                x[gap] = x[gap - period] + (rise if t - before <= period else 0)
        before = t
