"""Array steps that several families share. Plain loops, because numba compiles those quickest."""

import math

import numpy as np

from mixpick.generators.jit import compiled


@compiled
def add(target: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += values[i]


@compiled
def total(values: np.ndarray) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@compiled
def integrate(values: np.ndarray) -> np.ndarray:
    """Replace `values` by their cumulative sums, and return them."""
    running = 0.0
    for i in range(len(values)):
        running += values[i]
        values[i] = running
    return values


@compiled
def autoregress(values: np.ndarray, phi: np.ndarray, first: int) -> None:
    """Add phi[0] * values[t - 1] + phi[1] * values[t - 2] + ... to each value from `first` on."""
    for t in range(first, len(values)):
        value = values[t]
        for lag in range(min(len(phi), t), 0, -1):
            value += phi[lag - 1] * values[t - lag]
        values[t] = value


@compiled
def sine_wave(count: int, amplitude: float, step: float, phase: float) -> np.ndarray:
    """amplitude * sin(step * i + phase), by angle addition from about 4 sqrt(count) sines."""
    stride = int(math.sqrt(count)) + 1
    sines, cosines = np.empty(stride), np.empty(stride)
    for i in range(stride):
        sines[i], cosines[i] = amplitude * math.sin(step * i), amplitude * math.cos(step * i)
    wave = np.empty(count)
    for first in range(0, count, stride):
        sine, cosine = math.sin(step * first + phase), math.cos(step * first + phase)
        piece = wave[first : first + stride]
        for i in range(len(piece)):
            piece[i] = sine * cosines[i] + cosine * sines[i]
    return wave
