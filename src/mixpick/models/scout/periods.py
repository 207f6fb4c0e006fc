"""Finding a context's periods, from how far it lies from itself at each lag."""

import math
from functools import partial

import numpy as np

from mixpick.generators.jit import compiled

LONGEST = 2048
CALENDAR = np.array([4, 7, 12, 24, 48, 52, 96, 144, 168, 288, 336, 360, 365, 672, 1008, 1440, 2016])
"""Periods that clocks and calendars give. They win a close call."""
_CALENDAR_ODDS = (1.3, 1.3, 3.0)
_MOST_PAIRS = 1024
_MOST_MULTIPLES = 10
_LONGEST_IN_CHANGES = 400


@partial(compiled, fastmath=True)  # The order of a sum is free, so that it can be vectorised.
def _mean_distance(later: np.ndarray, earlier: np.ndarray, drift: np.float32) -> float:
    total = np.float32(0)
    for t in range(len(later)):
        total += abs(later[t] - earlier[t] - drift)
    return float(total) / len(later)


@compiled
def running_sums(values: np.ndarray) -> np.ndarray:
    """The sum of the first 0, 1, 2 ... values."""
    sums = np.zeros(len(values) + 1)
    for t in range(len(values)):
        sums[t + 1] = sums[t] + values[t]
    return sums


@compiled
def _distances(x: np.ndarray, longest: int) -> np.ndarray:
    """For each lag, the mean absolute change over it, less the mean change: a trend adds none."""
    n, sums = len(x), running_sums(x)
    distances = np.zeros(min(longest, 3 * n // 4) + 1)
    for lag in range(1, len(distances)):
        start = max(lag, n - _MOST_PAIRS)
        drift = (sums[n] - sums[start] - sums[n - lag] + sums[start - lag]) / (n - start)
        distances[lag] = _mean_distance(x[start:], x[start - lag : n - lag], np.float32(drift))
    return distances


@compiled
def _dips(distances: np.ndarray, step: int, n: int) -> np.ndarray:
    """The evidence for each period that is a multiple of `step`, from such lags alone.

    It is how far the distance at the period's multiples lies below that around them.
    """
    coarse = np.zeros((len(distances) - 1) // step + 1)
    for i in range(len(coarse)):
        coarse[i] = distances[i * step]
    sums, last, evidence = running_sums(coarse), len(coarse) - 1, np.zeros(len(distances))
    for period in range(2, last + 1):
        total, weight, half = 0.0, 0.0, (period + 1) // 2
        for multiple in range(1, min(_MOST_MULTIPLES, last // period) + 1):
            lag = multiple * period
            end = min(lag + half, last) + 1
            around = (sums[end] - sums[lag - half] - coarse[lag]) / (end - lag + half - 1)
            trust = (1 - lag * step / n) / math.sqrt(multiple)
            total += trust * (around - coarse[lag]) / (around + 1e-4 * sums[last] / last + 1e-9)
            weight += trust / math.sqrt(multiple)
        evidence[period * step] = total / math.sqrt(weight) * (1 - period * step / n)
    return evidence


@compiled
def is_calendar(period: int) -> bool:
    found = False
    for each in CALENDAR:
        found |= each == period
    return found


@compiled
def _strongest(evidence: np.ndarray, calendar_odds: float) -> int:
    for period in CALENDAR:
        if period < len(evidence):
            beside = max(evidence[period - 1], evidence[min(period + 1, len(evidence) - 1)])
            if period < 24 or evidence[period] > 0.98 * beside:  # 169 is not a blurred 168.
                evidence[period] *= calendar_odds
    best, most = 1, 0.0
    for period in range(2, len(evidence)):
        if evidence[period] > most + 1e-4:  # Rounding must not decide between equals.
            best, most = period, evidence[period]
    return best


@compiled
def _rule_out(evidence: np.ndarray, period: int) -> None:
    """A period's multiples, and their near neighbours, are that period again."""
    odd = not is_calendar(period)  # It may be a harmonic of one that the calendar has.
    for other in range(period // 2 + 1, len(evidence) if period > 1 else 0):
        near = (other + period // 8) % period <= 2 * (period // 8)
        if near and not (odd and period < 12 and is_calendar(other)):
            evidence[other] = 0


@compiled
def find_periods(x: np.ndarray, periods: np.ndarray, strengths: np.ndarray) -> None:
    """Fill in the strongest period, its strongest multiple, and then the strongest others.

    A period of 1 stands for none. `strengths` gets the evidence in the values and in their changes.
    """
    n, changes = len(x), np.empty(len(x) - 1, np.float32)
    for t in range(n - 1):
        changes[t] = x[t + 1] - x[t]
    distances = _distances(x, LONGEST)
    in_values = _dips(distances, 1, n)
    in_changes = _dips(_distances(changes, _LONGEST_IN_CHANGES), 1, n)
    for slot in range(len(periods)):
        if slot == 1:
            evidence = _dips(distances, periods[0], n)
        else:
            evidence = np.zeros(len(in_values))
            for period in range(len(evidence)):
                sharp = in_changes[period] if period < len(in_changes) else 0.0
                evidence[period] = in_values[period] + sharp
            for earlier in range(slot):
                _rule_out(evidence, periods[earlier])
        periods[slot] = period = _strongest(evidence, _CALENDAR_ODDS[min(slot, 2)])
        if period > 1:
            strengths[slot, 0] = evidence[period] if slot == 1 else in_values[period]
            strengths[slot, 1] = in_changes[period] if period < len(in_changes) else 0.0
