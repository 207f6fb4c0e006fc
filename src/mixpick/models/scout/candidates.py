"""Simple forecasts, each a smoothed level and slope plus a season, and their backtests.

Every array runs along the context and holds what was known at each point, so that a forecast
from any earlier origin is a look-up.
"""

from typing import NamedTuple

import numpy as np

from mixpick.generators.jit import compiled, inlined
from mixpick.models.scout.periods import running_sums

PRIOR_POWER = 4
"""Before training, a candidate's weight is its backtest error to the minus this."""

# What a season remembers of each phase. The first three hold values, and the others deviations
# from the mean of the cycle before. The last is also smoothed across phases.
LAST, MEDIAN, MEAN, RECENT_SHAPE, STEADY_SHAPE, SMOOTH_SHAPE = range(SEASONS := 6)
_SEASON_GAINS = np.array([1, 1, 0.25, 0.35, 0.04, 0.12])

# The gain of the level, that of the slope, and the slope's damping.
_PLAIN = np.array(
    [(gain, 0, 0) for gain in (1, 0.5, 0.2, 0.07, 0.02, 0.005, 1e-6)]
    + [(1, 1, 0.8), (1, 0.7, 1), (1, 0.2, 0.98), (1, 1e-6, 1), (0.4, 0.1, 0.97), (0.1, 0.02, 1)]
)
# The season, and the gains of the level and the slope. A negative gain is for a whole cycle.
_SEASONAL = np.array(
    [
        *((LAST, 0, 0), (LAST, 1, 0), (MEDIAN, 0, 0), (MEDIAN, 0.3, 0), (MEAN, 0, 0)),
        *((RECENT_SHAPE, 1, 0), (RECENT_SHAPE, -1.5, 0), (RECENT_SHAPE, -2, -0.3)),
        *((STEADY_SHAPE, gain, 0) for gain in (1, 0.25, -1, -0.15)),
        (STEADY_SHAPE, 0.5, 1e-6),
        *((SMOOTH_SHAPE, gain, 0) for gain in (0.5, -2, -0.3)),
    ]
)
PLAIN, SEASONAL = len(_PLAIN), len(_SEASONAL)


class Candidates(NamedTuple):
    periods: np.ndarray
    seasons: np.ndarray
    """(periods, SEASONS, time)."""
    levels: np.ndarray
    """(time, candidates)."""
    slopes: np.ndarray
    """(time, candidates)."""


@inlined
def _smoothing_reach(period: int) -> int:
    return (period + 12) // 24


@inlined
def _median_of_three(a: float, b: float, c: float) -> float:
    return max(min(a, b), min(max(a, b), c))


@compiled
def _cycle_means(x: np.ndarray, period: int) -> np.ndarray:
    """The mean of the cycle that ends at each point, continued back over the first by its slope."""
    n, sums = len(x), running_sums(x)
    means = np.empty(n)
    for t in range(period - 1, n):
        means[t] = (sums[t + 1] - sums[t + 1 - period]) / period
    later = min(period, n - period)
    slope = (means[period - 1 + later] - means[period - 1]) / max(later, 1)
    for t in range(period - 1):
        means[t] = means[period - 1] - slope * (period - 1 - t)
    return means


@compiled
def _fill_seasons(x: np.ndarray, period: int, seasons: np.ndarray) -> None:
    n, means = len(x), _cycle_means(x, period)
    for kind in range(SEASONS):
        season, shape = seasons[kind], 1.0 if kind >= RECENT_SHAPE else 0.0
        for cycle, start in enumerate(range(0, n, period)):
            gain = max(_SEASON_GAINS[kind], 1 / (cycle + 1))
            for t in range(start, min(start + period, n)):
                before = season[t - period] if cycle else 0.0
                season[t] = before + gain * (x[t] - shape * means[t] - before)
    for t in range(2 * period, n):
        a, b, c = x[t], x[t - period], x[t - 2 * period]
        if t >= 4 * period:  # Of five values, the extremes of four cannot be the median.
            d, e = x[t - 3 * period], x[t - 4 * period]
            b, c = max(min(b, c), min(d, e)), min(max(b, c), max(d, e))
        seasons[MEDIAN, t] = _median_of_three(a, b, c)
    # Each point gets the mean around the phase `reach` before it, for which it knows both sides.
    sums, reach = running_sums(seasons[SMOOTH_SHAPE]), _smoothing_reach(period)
    for t in range(n):
        start = max(0, t - 2 * reach)
        seasons[SMOOTH_SHAPE, t] = (sums[t + 1] - sums[start]) / (t + 1 - start)


@compiled
def fit(x: np.ndarray, periods: np.ndarray) -> Candidates:
    n, count = len(x), PLAIN + SEASONAL * len(periods)
    seasons = np.empty((len(periods), SEASONS, n), np.float32)
    levels, slopes = np.empty((n, count), np.float32), np.zeros((n, count), np.float32)
    gains = np.empty((2, count), np.float32)
    # `levels` first gets what each candidate smooths: the series less its season.
    for k in range(PLAIN):
        gains[0, k], gains[1, k] = _PLAIN[k, 0], _PLAIN[k, 1]
        for t in range(n):
            levels[t, k] = x[t]
    for slot, period in enumerate(periods):
        _fill_seasons(x, period, seasons[slot])
        for row in range(SEASONAL):
            k, kind = PLAIN + slot * SEASONAL + row, int(_SEASONAL[row, 0])
            for part in range(2):
                gain = _SEASONAL[row, 1 + part]
                gains[part, k] = gain if gain >= 0 else -gain / (period - gain)
            season = seasons[slot, kind]
            reach = _smoothing_reach(period) if kind == SMOOTH_SHAPE else 0
            for t in range(n):
                known = t + reach - period if t + reach >= period else min(t + reach, n - 1)
                levels[t, k] = x[t] - season[known] if gains[0, k] else 0
    _smooth(levels, slopes, gains[0], gains[1])
    return Candidates(periods, seasons, levels, slopes)


@compiled
def _smooth(
    levels: np.ndarray, slopes: np.ndarray, level_gains: np.ndarray, slope_gains: np.ndarray
) -> None:
    """Holt's method, in place. The gains start high, so that no first guess lingers."""
    for t in range(1, len(levels)):
        level, slope, level_before, slope_before = (
            levels[t],
            slopes[t],
            levels[t - 1],
            slopes[t - 1],
        )
        early, none = np.float32(1 / (t + 1)), np.float32(0)
        for k in range(len(level)):
            sloped = slope_gains[k] > 0
            expected = level_before[k] + slope_before[k]
            change = max(level_gains[k], early + early if sloped else early) * (level[k] - expected)
            level[k] = expected + change
            slope[k] = slope_before[k] + (max(slope_gains[k], early) * change if sloped else none)


@compiled
def look_up(fitted: Candidates, origin: int, lead: int, out: np.ndarray) -> None:
    """Each candidate's forecast of the point `lead` after `origin`, from what was known there."""
    levels, slopes, seasons = fitted.levels, fitted.slopes, fitted.seasons
    for k in range(PLAIN):
        # A damped slope adds up to `damping / (1 - damping)` steps' worth.
        damping = _PLAIN[k, 2]
        steps = lead * damping / (damping + lead * (1 - damping))
        out[k] = levels[origin, k] + steps * slopes[origin, k]
    for slot, period in enumerate(fitted.periods):
        same_phase = origin - (-lead) % period
        smoothed = origin - (-lead - _smoothing_reach(period)) % period
        for row in range(SEASONAL):
            k, kind = PLAIN + slot * SEASONAL + row, int(_SEASONAL[row, 0])
            known = smoothed if kind == SMOOTH_SHAPE else same_phase
            if known < 0:  # That phase had not been seen yet.
                out[k] = levels[origin, 0]
            else:
                out[k] = levels[origin, k] + lead * slopes[origin, k] + seasons[slot, kind, known]
