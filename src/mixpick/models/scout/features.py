"""What the head with periods reads: simple forecasts of each step, and how far to trust them.

Nothing here depends on a series' level or unit, or on any point after the origin.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from mixpick.generators.jit import compiled
from mixpick.logs import progress
from mixpick.models.scout.backtest import SUMMARIES, backtest, blend, scatter
from mixpick.models.scout.candidates import PLAIN, SEASONAL, fit, look_up
from mixpick.models.scout.cleaning import repeat_season_in_gaps, standardise, typical_distance
from mixpick.models.scout.periods import find_periods, is_calendar

LEVELS = 9
_RECENT, _SPREAD_OUT, _SAME_PHASE = 24, 96, 12  # The sizes of the samples.
_GENERAL_RATIOS, _PERIOD_RATIOS = 9, 6
_LARGEST = 1e4
_ORIGINS_AT_A_TIME = 16


class Sizes(NamedTuple):
    candidates: int
    samples: int
    """Sets of past values: the newest, some of all, and for each period those of the same phase."""
    offsets: int
    ratios: int

    @classmethod
    def of(cls, periods: int) -> Self:
        candidates, samples = PLAIN + SEASONAL * periods, 2 + periods
        ratios = candidates + SUMMARIES - 1 + _GENERAL_RATIOS + _PERIOD_RATIOS * periods
        return cls(candidates, samples, candidates + LEVELS * samples, ratios)


class Features(NamedTuple):
    """Arrays of shape (origins, leads, ...)."""

    centre: np.ndarray
    """The candidates' blend, in the series' units."""
    scale: np.ndarray
    """The blend's error in the backtest, or zero for a context with no two different values."""
    offsets: np.ndarray
    """From the centre, in scales: candidates, samples' medians, and the gaps of their deciles."""
    ratios: np.ndarray
    """Positive numbers, to be read as logarithms. The candidates' errors come first."""


def describe(
    rows: np.ndarray, origins: np.ndarray, leads: np.ndarray, periods: int, threads: int = 1
) -> Features:
    """`origins[i]` is a row of `rows` and its count of known points. `leads[i]` start at 1."""
    sizes = Sizes.of(periods)
    out = Features(
        np.zeros(leads.shape),
        np.zeros(leads.shape),
        np.zeros((*leads.shape, sizes.offsets), np.float32),
        np.ones((*leads.shape, sizes.ratios), np.float32),
    )
    given = map(np.ascontiguousarray, (rows, origins, leads), (np.float64, np.int64, np.int64))
    (rows, origins, leads), kernel = given, load_kernel()

    def fill(part: slice) -> None:
        kernel(rows, origins[part], leads[part], periods, *(each[part] for each in out))

    if threads == 1 or len(origins) <= _ORIGINS_AT_A_TIME:
        fill(slice(None))
    else:
        starts = range(0, len(origins), _ORIGINS_AT_A_TIME)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, (slice(start, start + _ORIGINS_AT_A_TIME) for start in starts)))
    return out


@cache
def load_kernel() -> Callable[..., None]:
    from mixpick.generators.compiler import compile_kernel  # The plain scout needs no numba.

    floats, whole, cube = np.empty((0, 0)), np.empty((0, 0), np.int64), np.empty((0, 0, 0), "f")
    example = floats, whole, whole, 0, floats, floats, cube, cube
    with progress("compiling, on first use only", 1, "kernels") as meter:
        kernel = compile_kernel(_describe_all, "features", [__name__], example)
        meter.update()
    return kernel


def _describe_all(
    rows: np.ndarray,
    origins: np.ndarray,
    leads: np.ndarray,
    periods: int,
    centre: np.ndarray,
    scale: np.ndarray,
    offsets: np.ndarray,
    ratios: np.ndarray,
) -> None:
    for i in range(len(origins)):
        row, start, end = rows[origins[i, 0]], 0, origins[i, 1]
        while end > 0 and math.isnan(row[end - 1]):
            end -= 1
        while start < end and math.isnan(row[start]):
            start += 1
        context = row[start:end]
        unit = typical_distance(context)
        if unit > 0:
            x, seen = standardise(context, unit)
            late = origins[i, 1] - end
            _describe(x, seen, leads[i], late, periods, centre[i], scale[i], offsets[i], ratios[i])
        for j in range(leads.shape[1] if end else 0):
            centre[i, j] = context[-1] + unit * centre[i, j]
            scale[i, j] *= unit


@compiled
def _deciles(sample: np.ndarray, out: np.ndarray) -> None:
    for i in range(1, len(sample)):  # An insertion sort, which suits so few values.
        value, j = sample[i], i
        while j and sample[j - 1] > value:
            sample[j] = sample[j - 1]
            j -= 1
        sample[j] = value
    for level in range(LEVELS):
        place = (len(sample) - 1) * (level + 1) / (LEVELS + 1)
        low = int(place)
        high = min(low + 1, len(sample) - 1)
        out[level] = sample[low] + (place - low) * (sample[high] - sample[low])


@compiled
def _spread_out(x: np.ndarray, span: int, count: int, spare: np.ndarray) -> np.ndarray:
    """At most `count` of the last `span` values."""
    span = min(span, len(x))
    count = min(count, span)
    for i in range(count):
        spare[i] = x[len(x) - 1 - int((i + scatter(i)) * span / count)]
    return spare[:count]


@compiled
def _same_phase(x: np.ndarray, period: int, lead: int, spare: np.ndarray) -> np.ndarray:
    """The newest values of the lead's phase, and of its neighbours if a long cycle is rare."""
    newest, count = len(x) - 1 - (-lead) % period, 0
    reach = min(period // 24, _SAME_PHASE * period // len(x) // 2)
    for place in range(newest, -1, -period):
        for t in range(max(place - reach, 0), min(place + reach + 1, len(x))):
            if count == _SAME_PHASE:
                return spare[:count]
            spare[count] = x[t]
            count += 1
    return spare[:count]


@compiled
def _roughness(x: np.ndarray) -> tuple[float, float, float, float]:
    """The mean size of changes and of their changes, and the shares of rises and of falls."""
    change, bend, rises, falls, n = 0.0, 0.0, 0, 0, len(x)
    for t in range(1, n):
        step = x[t] - x[t - 1]
        change += abs(step)
        bend += abs(step - (x[t - 1] - x[t - 2] if t > 1 else 0))
        rises += step > 0
        falls += step < 0
    return change / (n - 1), bend / (n - 1), rises / (n - 1), falls / (n - 1)


@compiled
def _describe(
    x: np.ndarray,
    seen: np.ndarray,
    leads: np.ndarray,
    late: int,
    slots: int,
    centre: np.ndarray,
    scale: np.ndarray,
    offsets: np.ndarray,
    ratios: np.ndarray,
) -> None:
    """`x` ends with its last observed point, which lies `late` steps before the origin."""
    n, periods, strengths = len(x), np.empty(slots, np.int64), np.zeros((slots, 2))
    find_periods(x, periods, strengths)
    repeat_season_in_gaps(x, seen, periods[0])
    fitted = fit(x, periods)
    count, samples = PLAIN + SEASONAL * slots, 2 + slots
    change, bend, rises, falls = _roughness(x)
    floor = 0.02 * min(change, bend) + 1e-6

    top = int(math.log2(max(1.0, 0.6 * n)))
    tested, errors = np.zeros((top + 1, count + SUMMARIES)), np.empty(count + SUMMARIES)
    values, spare = np.empty(count, np.float32), np.empty(_SPREAD_OUT, np.float32)
    deciles = np.empty((samples, LEVELS))
    _deciles(_spread_out(x, _RECENT, _RECENT, spare), deciles[0])
    _deciles(_spread_out(x, n, _SPREAD_OUT, spare), deciles[1])

    for j in range(len(leads)):
        lead = leads[j] + late
        place = min(math.log2(lead), top)
        low, high = int(place), math.ceil(place)
        for power in range(low, high + 1):
            if not tested[power, 0]:
                backtest(x, seen, fitted, 1 << power, floor, tested[power])
        for k in range(len(errors)):
            errors[k] = tested[low, k] + (place - low) * (tested[high, k] - tested[low, k])
        look_up(fitted, n - 1, lead, values)
        beyond = max(1.0, lead / (1 << top))
        centre[j] = middle = blend(values, errors)
        scale[j] = size = errors[count] * math.sqrt(beyond)

        offset, ratio = offsets[j], ratios[j]
        for k in range(count):
            offset[k] = (values[k] - middle) / size
            ratio[k] = errors[k] / errors[count]
        for slot in range(slots):
            _deciles(_same_phase(x, periods[slot], lead, spare), deciles[2 + slot])
        for sample in range(samples):
            offset[count + sample] = (deciles[sample, LEVELS // 2] - middle) / size
            for gap in range(LEVELS - 1):
                width = deciles[sample, gap + 1] - deciles[sample, gap]
                offset[count + samples + sample * (LEVELS - 1) + gap] = width / size
        for k in range(len(offset)):
            offset[k] = min(max(offset[k], -_LARGEST), _LARGEST)

        for k in range(1, SUMMARIES):
            ratio[count + k - 1] = errors[count + k] / errors[count]
        at = count + SUMMARIES - 1
        general = (
            math.sqrt(min(lead, 2048) / 24),
            math.sqrt(min(n, 2048) / 256),
            min(beyond, 32.0),
            min(lead / n, 16.0) + 0.05,
            math.sqrt(change / size + 1e-4),
            math.sqrt(bend / size + 1e-4),
            2 * rises + 0.05,
            2 * falls + 0.05,
            1 + late / lead,
        )
        for k in range(_GENERAL_RATIOS):
            ratio[at + k] = general[k]
        at += _GENERAL_RATIOS
        for slot, period in enumerate(periods):
            phase = lead % period / period
            particular = (
                math.sqrt(period / 24),
                math.sqrt(min(n / period, 64.0) / 8),
                max(strengths[slot, 0], 0.0) * 4 + 0.1,
                max(strengths[slot, 1], 0.0) * 4 + 0.1,
                1.0 + 2 * is_calendar(int(period)),
                4 * min(phase, 1 - phase) + 0.2,
            )
            for k in range(_PERIOD_RATIOS):
                ratio[at + slot * _PERIOD_RATIOS + k] = particular[k]
