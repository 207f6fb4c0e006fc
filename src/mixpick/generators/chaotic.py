"""Chaotic: the Lorenz and Mackey-Glass systems (Table 6 of the paper)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from mixpick.generators.jit import compiled, inlined
from mixpick.generators.randomness import Rng, integer, uniform, variant
from mixpick.generators.ranges import (
    FamilyRanges,
    Range,
    SignedRange,
    SpreadRange,
    UnitRange,
    Weights,
    within,
)

VERSION = 1
BURN_IN = 2000
LORENZ, MACKEY_GLASS = range(2)
Triple = tuple[float, float, float]


class Ranges(FamilyRanges):
    """Lorenz: dx = σ(y - x), dy = x(ρ - z) - y, dz = xy - βz. Mackey-Glass: dx = βx'/(1 + x'ⁿ) -
    γx, where x' is x delayed by τ. The first 2,000 steps are dropped. Some Mackey-Glass draws
    settle on a fixed point, and their constant windows are kept.
    """

    system: Weights = Field({"lorenz": 1, "mackey_glass": 1})
    """Which equations are integrated."""
    lorenz_sigma: SpreadRange = (8, 12)
    """σ, the Prandtl number."""
    lorenz_rho: SpreadRange = (24, 30)
    """ρ, the Rayleigh number."""
    lorenz_beta: SpreadRange = (2.0, 3.5)
    """β, the rate at which z decays."""
    lorenz_step: Annotated[Range[float], within(1e-6, 0.1)] = (0.005, 0.02)
    """Time between points, which is one Runge-Kutta step."""
    lorenz_start: SignedRange = (-1, 1)
    """Each coordinate of the initial state."""
    lorenz_coordinate: Weights = Field({"x": 1, "y": 1, "z": 1})
    """The observed coordinate."""
    mackey_glass_delay: Annotated[Range[float], within(0, 1000)] = (15, 30)
    """τ, the delay."""
    mackey_glass_power: Annotated[Range[int], within(1, 100)] = (8, 12)
    """n, the power in the feedback."""
    mackey_glass_beta: SpreadRange = (0.15, 0.25)
    """β, the rate of production."""
    mackey_glass_gamma: UnitRange = (0.05, 0.15)
    """γ, the rate of decay."""
    mackey_glass_step: Annotated[Range[float], within(0.01, 10)] = (0.5, 2.0)
    """Time between points, which is one Euler step."""
    mackey_glass_history: SpreadRange = (0.8, 1.0)
    """Each value before the start."""


@compiled
def draw(rng: Rng, ranges: Ranges, length: int) -> np.ndarray:
    if variant(rng, ranges.system) == MACKEY_GLASS:
        return _mackey_glass(rng, ranges, BURN_IN + length)[-length:]
    sigma, rho = uniform(rng, ranges.lorenz_sigma), uniform(rng, ranges.lorenz_rho)
    beta, step = uniform(rng, ranges.lorenz_beta), uniform(rng, ranges.lorenz_step)
    start = ranges.lorenz_start
    state = uniform(rng, start), uniform(rng, start), uniform(rng, start)
    coordinate = variant(rng, ranges.lorenz_coordinate)
    return lorenz(state, (sigma, rho, beta), step, BURN_IN + length)[coordinate][BURN_IN:]


@compiled
def lorenz(state: Triple, parameters: Triple, step: float, count: int) -> np.ndarray:
    """The first `count` states under fourth-order Runge-Kutta, with shape (3, count)."""
    path = np.empty((3, count))
    for t in range(count):
        path[0, t], path[1, t], path[2, t] = state
        k1 = _velocity(state, parameters)
        k2 = _velocity(_moved(state, k1, step / 2), parameters)
        k3 = _velocity(_moved(state, k2, step / 2), parameters)
        k4 = _velocity(_moved(state, k3, step), parameters)
        state = _moved(_moved(state, k1, step / 6), k2, step / 3)
        state = _moved(_moved(state, k3, step / 3), k4, step / 6)
    return path


@inlined
def _velocity(state: Triple, parameters: Triple) -> Triple:
    x, y, z = state
    sigma, rho, beta = parameters
    return sigma * (y - x), x * (rho - z) - y, x * y - beta * z


@inlined
def _moved(state: Triple, velocity: Triple, time: float) -> Triple:
    x, y, z = state
    return x + time * velocity[0], y + time * velocity[1], z + time * velocity[2]


@compiled
def _mackey_glass(rng: Rng, ranges: Ranges, count: int) -> np.ndarray:
    """The history, then `count` Euler steps."""
    delay, power = uniform(rng, ranges.mackey_glass_delay), integer(rng, ranges.mackey_glass_power)
    beta, gamma = uniform(rng, ranges.mackey_glass_beta), uniform(rng, ranges.mackey_glass_gamma)
    step = uniform(rng, ranges.mackey_glass_step)
    history = int(delay / step) + 1
    x = np.empty(history + count)
    for t in range(history):
        x[t] = uniform(rng, ranges.mackey_glass_history)
    value, future = x[history - 1], x[history:]
    for t in range(count):
        value = (1 - step * gamma) * value + step * beta * x[t] / (1 + x[t] ** power)
        future[t] = value
    return x
