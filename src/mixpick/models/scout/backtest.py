"""How wrong each simple forecast was within the context, at leads of about 1, 2, 4 and so on."""

import math

import numpy as np

from mixpick.generators.jit import compiled, inlined
from mixpick.models.scout.candidates import PRIOR_POWER, Candidates, look_up

SUMMARIES = 5
"""Of the blend's errors: their mean size, that of the newest, the typical size, and the mean parts
above and below zero."""
_TRIALS = 48
_NEWEST = 8
_GOLDEN = (math.sqrt(5) - 1) / 2


@inlined
def scatter(index: int) -> float:
    """Numbers in [0, 1) that fall in step with no period."""
    return index * _GOLDEN - int(index * _GOLDEN)


@compiled
def blend(values: np.ndarray, errors: np.ndarray) -> float:
    """The mean of the candidates' `values`, weighted by their `errors`."""
    total, weights = 0.0, 0.0
    for k in range(len(values)):
        weight = (1.0 / errors[k]) ** PRIOR_POWER
        total += weight * values[k]
        weights += weight
    return total / weights


@compiled
def backtest(
    x: np.ndarray, seen: np.ndarray, fitted: Candidates, lead: int, floor: float, out: np.ndarray
) -> None:
    """Put each candidate's mean absolute error in `out`, and then the summaries of the blend's."""
    n, count = fitted.levels.shape
    # An origin that has hardly seen the season says little about a forecast from the end.
    earliest = min(max(2, 2 * fitted.periods[0], n // 8), (n - lead) // 3)
    span = min(n - lead - earliest, 128 + 6 * lead + 2 * fitted.periods[0])
    trials, made = min(span, _TRIALS), 0
    misses, errors = np.empty((trials, count), np.float32), out[:count]
    for trial in range(trials):  # They lie closest together near the end.
        target = n - 1 - trial - int((span - trials) * ((trial + scatter(trial)) / trials) ** 2)
        if seen[target]:
            # One exact lead would flatter the candidates that lack a period which divides it.
            ahead = min(target - earliest, int(lead * (0.7 + 0.6 * scatter(3 * trial + 1)) + 0.5))
            miss = misses[made]
            look_up(fitted, target - ahead, ahead, miss)
            for k in range(count):
                miss[k] -= x[target]
                errors[k] += abs(miss[k])
            made += 1
    for k in range(count):
        errors[k] = errors[k] / made + floor
    summaries = out[count:]
    for trial in range(made):
        error = blend(misses[trial], errors)
        summaries[0] += abs(error) / made
        summaries[1] += abs(error) / min(made, _NEWEST) * (trial < _NEWEST)
        summaries[2] += math.sqrt(abs(error)) / made
        summaries[3 + (error < 0)] += abs(error) / made
    summaries[2] **= 2
    for k in range(SUMMARIES):
        summaries[k] += floor
