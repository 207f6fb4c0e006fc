"""TimeSynth: mixtures of the TimeSynth library's signals and noises (Table 13 of the paper)."""

import math
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled
from mixpick.generators.randomness import (
    Rng,
    chance,
    integer,
    integer_or,
    normals,
    one_of,
    symmetric,
    uniform,
    unit,
    variant,
)
from mixpick.generators.ranges import (
    Choices,
    FamilyRanges,
    PeriodRange,
    Probability,
    Range,
    SignedRange,
    SpreadRange,
    UnitRange,
    Weights,
    within,
)
from mixpick.generators.signals import add, autoregress, sine_wave, total

VERSION = 1
SINUSOIDAL, CAR, NARMA, PSEUDOPERIODIC, AUTOREGRESSIVE = range(5)
SUM, PRODUCT = range(2)
MULTIPLY, MODULATE = range(2)
RATE, RETENTION = range(2)
PERIOD, ANGULAR_FREQUENCY = range(2)
GAUSSIAN, RED = range(2)
MAX_AR_SUM = 0.9
Stds = Annotated[Choices[float], within(0, 1e6)]


class Ranges(FamilyRanges):
    """Weighted signals are combined on a time axis from 0 to the length, and noise is added. An
    irregular window drops some times, shifts the rest, and is interpolated back to even ones.
    """

    components: Annotated[Range[int], within(1, 100)] = (1, 3)
    """How many signals are combined."""
    signal: Weights = Field(
        {
            "sinusoidal": 0.20,
            "car": 0.25,
            "narma": 0.20,
            "pseudoperiodic": 0.15,
            "autoregressive": 0.20,
        }
    )
    """The type of each signal."""
    weight: SignedRange = (0.4, 1.2)
    """w, which multiplies each signal c."""
    operator: Weights = Field({"sum": 0.8, "product": 0.2})
    """How each further signal joins those before it."""
    product: Literal["multiply", "modulate"] = "multiply"
    """A product multiplies by w c, or by 1 + 0.05 w c."""
    irregular: Probability = 0.2
    """Chance of uneven times, for a window with no NARMA or autoregressive signal."""
    keep_percentage: Annotated[Range[float], within(20, 100)] = (80, 95)
    """How many of the times an irregular window keeps."""
    sinusoidal_period: PeriodRange | None = None
    """Null means from 4 to max(8, length // 8) - 1."""
    sinusoidal_amplitude: SpreadRange = (0.5, 3.0)
    """Amplitude of the sine or cosine."""
    car: Literal["rate", "retention"] = "rate"
    """A CAR signal decays by exp(-α), or by α, in unit time."""
    car_alpha: Annotated[Range[float], within(1e-6, 1)] = (0.1, 0.95)
    """α, the decay of a CAR signal."""
    car_sigma: SpreadRange = (0.1, 0.8)
    """σ, the scale of its noise."""
    car_start: SignedRange = (-0.5, 0.5)
    """A CAR signal's first value."""
    narma_order: Annotated[Range[int], within(1, 100)] = (5, 14)
    """r, the lag of the input."""
    narma_c1: Annotated[Range[float], within(-1, 1)] = (0.6, 0.9)
    """Weight of the last value."""
    narma_c2: Annotated[Range[float], within(-1, 1)] = (0.02, 0.08)
    """Weight of the last value times the initial ones."""
    narma_c3: SignedRange = (1.0, 2.0)
    """Weight of the input times its lag."""
    narma_c4: SignedRange = (0.05, 0.15)
    """The constant."""
    pseudoperiodic: Literal["period", "angular_frequency"] = "period"
    """What p means. As an angular frequency it gives nearly white noise."""
    pseudoperiodic_period: PeriodRange | None = None
    """p. Null means from 6 to max(12, length // 10) - 1."""
    pseudoperiodic_amplitude: SpreadRange = (0.5, 2.5)
    """The mean amplitude."""
    pseudoperiodic_amplitude_std: SpreadRange = (0.05, 0.25)
    """Spread of the amplitude from point to point."""
    pseudoperiodic_period_std: UnitRange = (0.01, 0.15)
    """Spread of p from point to point, as a share of p."""
    autoregressive_order: Annotated[Range[int], within(1, 6)] = (1, 3)
    """The number of coefficients."""
    autoregressive_bound: Annotated[float, within(0, 1)] = 0.6
    """They lie within plus or minus this, and are redrawn until their sizes sum to at most 0.9."""
    autoregressive_sigma: SpreadRange = (0.1, 0.7)
    """Standard deviation of the innovations."""
    noise: Weights = Field({"gaussian": 5, "red": 9})
    """The type of noise. The defaults count each type's entries in the paper's bank of 14."""
    gaussian_std: Stds = (0.02, 0.05, 0.1, 0.2, 0.3)
    """Standard deviation of Gaussian noise."""
    red_std: Stds = (0.05, 0.15, 0.25)
    """Standard deviation of the innovations of red noise."""
    red_tau: Annotated[Choices[float], within(1e-6, 1e6)] = (2, 5, 10)
    """Correlation time of red noise."""

    released: ClassVar[dict[str, Any]] = {
        "product": "modulate",
        "car": "retention",
        "pseudoperiodic": "angular_frequency",
    }


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    kinds = np.empty(integer(rng, ranges.components), np.int64)
    irregular = chance(rng, ranges.irregular)
    for k in range(len(kinds)):
        kinds[k] = variant(rng, ranges.signal)
        irregular &= kinds[k] != NARMA and kinds[k] != AUTOREGRESSIVE
    times = np.empty(length)
    for i in range(length):
        times[i] = i * (length / (length - 1))
    if irregular:
        times = _thin_and_shake(
            rng, times, int(length * uniform(rng, ranges.keep_percentage) / 100)
        )

    y = np.zeros(len(times))
    for k in range(len(kinds)):
        signal, weight = _signal(rng, ranges, kinds[k], times, length), uniform(rng, ranges.weight)
        operator = variant(rng, ranges.operator) if k else SUM
        for i in range(len(y)):
            if operator == SUM:
                y[i] += weight * signal[i]
            elif ranges.product == MULTIPLY:
                y[i] *= weight * signal[i]
            else:
                y[i] *= 1 + 0.05 * weight * signal[i]
    add(y, _noise(rng, ranges, times))
    return resample(times, y, length) if irregular else y


@compiled
def _signal(rng: Rng, ranges: Ranges, kind: int, times: np.ndarray, length: int) -> np.ndarray:
    if kind == CAR:
        return _car(rng, ranges, times)
    if kind == NARMA:
        return _narma(rng, ranges, length)
    if kind == AUTOREGRESSIVE:
        return _autoregressive(rng, ranges, length)
    phase = math.pi / 2 if chance(rng, 0.5) else 0.0  # A cosine or a sine.
    if kind == PSEUDOPERIODIC:
        return _pseudoperiodic(rng, ranges, times, length, phase)
    period = integer_or(rng, ranges.sinusoidal_period, 4, max(8, length // 8) - 1)
    amplitude = uniform(rng, ranges.sinusoidal_amplitude)
    if times[0] == 0 and len(times) == length:  # The regular axis.
        return sine_wave(length, amplitude, math.tau / period * times[1], phase)
    y = np.empty(len(times))
    for i in range(len(y)):
        y[i] = amplitude * math.sin(math.tau / period * times[i] + phase)
    return y


@compiled
def _car(rng: Rng, ranges: Ranges, times: np.ndarray) -> np.ndarray:
    alpha, sigma = uniform(rng, ranges.car_alpha), uniform(rng, ranges.car_sigma)
    rate = alpha if ranges.car == RATE else -math.log(alpha)
    y = normals(rng, len(times), sigma)
    y[0] = uniform(rng, ranges.car_start)
    for i in range(1, len(y)):
        decay = math.exp(-rate * (times[i] - times[i - 1]))
        variance = (1 - decay * decay) / (2 * rate) if ranges.car == RATE else 1 - decay
        y[i] = decay * y[i - 1] + math.sqrt(variance) * y[i]
    return y


@compiled
def _narma(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    """The library's NARMA, whose sum holds initial values only. The textbook's would diverge."""
    order = integer(rng, ranges.narma_order)
    c1, c2 = uniform(rng, ranges.narma_c1), uniform(rng, ranges.narma_c2)
    c3, c4 = uniform(rng, ranges.narma_c3), uniform(rng, ranges.narma_c4)
    initial = normals(rng, order, 0.1)
    inputs = np.empty(order + length)
    for i in range(len(inputs)):
        inputs[i] = unit(rng) / 2
    y, value = np.empty(length), initial[-1]
    for i in range(length):
        feedback = c1 + c2 * total(initial[i:]) if i < order else c1
        value = y[i] = feedback * value + (c3 * inputs[i] * inputs[i + order] + c4)
    return y


@compiled
def _pseudoperiodic(
    rng: Rng, ranges: Ranges, times: np.ndarray, length: int, phase: float
) -> np.ndarray:
    period = integer_or(rng, ranges.pseudoperiodic_period, 6, max(12, length // 10) - 1)
    amplitude = uniform(rng, ranges.pseudoperiodic_amplitude)
    drifts = normals(rng, len(times), period * uniform(rng, ranges.pseudoperiodic_period_std))
    y = normals(rng, len(times), uniform(rng, ranges.pseudoperiodic_amplitude_std))
    angle = 0.0
    for i in range(len(y)):
        if ranges.pseudoperiodic == ANGULAR_FREQUENCY:
            angle = (period + drifts[i]) * times[i]
        elif i:
            angle += math.tau * (times[i] - times[i - 1]) / (period + drifts[i])
        y[i] = (amplitude + y[i]) * math.sin(angle + phase)
    return y


@compiled
def _autoregressive(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    order = integer(rng, ranges.autoregressive_order)
    phi, size = np.empty(order), math.inf
    while size > MAX_AR_SUM:  # The limits on order and bound keep the odds above 1 in 1,400.
        size = 0.0
        for j in range(order):
            phi[j] = symmetric(rng, ranges.autoregressive_bound)
            size += abs(phi[j])
    y = np.zeros(order + length)
    add(y[:order], normals(rng, order, 0.2))
    add(y[order:], normals(rng, length, uniform(rng, ranges.autoregressive_sigma)))
    autoregress(y, phi, order)
    return y[order:]


@compiled
def _noise(rng: Rng, ranges: Ranges, times: np.ndarray) -> np.ndarray:
    if variant(rng, ranges.noise) == GAUSSIAN:
        return normals(rng, len(times), one_of(rng, ranges.gaussian_std))
    noise, tau = normals(rng, len(times), one_of(rng, ranges.red_std)), one_of(rng, ranges.red_tau)
    value = noise[0] = 0.0
    for i in range(1, len(times)):
        gap = times[i] - times[i - 1]
        value = noise[i] = (value + gap * noise[i]) * (tau / (tau + gap))
    return noise


@compiled
def _thin_and_shake(rng: Rng, times: np.ndarray, count: int) -> np.ndarray:
    """`count` of the times, each moved by N(0, 1), in order."""
    shifts, kept = normals(rng, count, 1.0), np.empty(count)
    done = 0
    for i in range(len(times)):
        if unit(rng) * (len(times) - i) < count - done:
            time, place = times[i] + shifts[done], done
            while place and kept[place - 1] > time:  # Insertion sort: a time moves few places.
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = time
            done += 1
    return kept


@compiled
def resample(times: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    """Interpolate at `length` even times. `np.interp` would take seconds to compile."""
    y, step, right = np.empty(length), (times[-1] - times[0]) / (length - 1), 1
    for i in range(length):
        time = times[0] + i * step
        while right < len(times) - 1 and times[right] < time:
            right += 1
        share = (times[right] - time) / (times[right] - times[right - 1])
        y[i] = values[right] + share * (values[right - 1] - values[right])
    return y
