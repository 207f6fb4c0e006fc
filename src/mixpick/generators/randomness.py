"""Random numbers for compiled code, with a stream of its own for every window.

The bit generator is SFC64, as in NumPy. Its step is invertible and its state holds a counter, so
streams that start from different (family, seed, window) never reach the same state.
"""

import hashlib
import math
from typing import Any

import numpy as np

from mixpick.generators.jit import compiled, inlined

Rng = Any
"""A record of `_STATE`. Unlike an array, numba passes it around without counting references."""
Row = Any
"""A range, choices or weights, as `FamilyRanges.record` packs them."""

_STATE = np.dtype(
    [(word, np.uint64) for word in ("family", "seed", "a", "b", "c", "counter")], align=True
)
_WARM_UP = 20


def new_rng(family: str, seed: int) -> Rng:
    """A generator for one thread. `start_stream` points it at a window."""
    key = int.from_bytes(hashlib.sha256(family.encode()).digest()[:8], "little")
    return np.array([(key, seed, 0, 0, 0, 0)], _STATE)[0]


@compiled
def start_stream(rng: Rng, window: int) -> None:
    rng.a, rng.b, rng.c, rng.counter = rng.family, rng.seed, np.uint64(window), np.uint64(1)
    for _ in range(_WARM_UP):
        bits(rng)


@inlined
def bits(rng: Rng) -> np.uint64:
    b, c = rng.b, rng.c
    result = rng.a + b + rng.counter
    rng.counter += np.uint64(1)
    rng.a = b ^ (b >> np.uint64(11))
    rng.b = c + (c << np.uint64(3))
    rng.c = ((c << np.uint64(24)) | (c >> np.uint64(40))) + result
    return result


@inlined
def unit(rng: Rng) -> float:
    """Uniform on [0, 1)."""
    return np.int64(bits(rng) >> np.uint64(11)) * 2.0**-53


@inlined
def below(rng: Rng, count: float) -> int:
    """Uniform on 0 ... count - 1."""
    return int(unit(rng) * count)


@compiled
def chance(rng: Rng, probability: float) -> bool:
    return unit(rng) < probability


@compiled
def symmetric(rng: Rng, bound: float) -> float:
    """Uniform within plus or minus `bound`."""
    return bound * (2 * unit(rng) - 1)


@compiled
def uniform(rng: Rng, ends: Row) -> float:
    return ends[0] + (ends[1] - ends[0]) * unit(rng)


@compiled
def log_uniform(rng: Rng, ends: Row) -> float:
    return ends[0] * (ends[1] / ends[0]) ** unit(rng)


@compiled
def integer(rng: Rng, ends: Row) -> int:
    return int(ends[0]) + below(rng, ends[1] - ends[0] + 1)


@compiled
def integer_or(rng: Rng, ends: Row, low: int, high: int) -> int:
    """An integer within `ends`, or from `low` to `high` if that setting is null."""
    return integer(rng, ends) if ends[-1] else low + below(rng, high - low + 1)


@compiled
def one_of(rng: Rng, choices: Row) -> float:
    return choices[below(rng, choices[-1])]


@inlined
def variant(rng: Rng, weights: Row) -> int:
    """The position of a variant, given running shares that end in 1."""
    share, position = unit(rng), 0
    while share >= weights[position]:
        position += 1
    return position


def _ziggurat_edges() -> np.ndarray:
    """Half-widths of 256 layers of equal area under exp(-x²/2) (Marsaglia and Tsang, 2000)."""
    height = math.exp(-(_TAIL**2) / 2)
    area = _TAIL * height + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = [area / height, _TAIL]
    while len(edges) < 256:
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


_TAIL = 3.6541528853610088
_EDGES = _ziggurat_edges()
_HEIGHTS = np.array([math.exp(-(edge**2) / 2) for edge in _EDGES])


@inlined
def normal(rng: Rng) -> float:
    while True:
        word = bits(rng)
        layer = np.int64(word & np.uint64(255))
        x = (np.int64(word) >> 11) * 2.0**-52 * _EDGES[layer]
        if abs(x) < _EDGES[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_normal_tail(rng), x)
        height = _HEIGHTS[layer] + unit(rng) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-x * x / 2):
            return x


@compiled
def _normal_tail(rng: Rng) -> float:
    while True:
        excess = -math.log(1 - unit(rng)) / _TAIL
        if -2 * math.log(1 - unit(rng)) > excess * excess:
            return _TAIL + excess


@compiled
def normals(rng: Rng, count: int, std: float) -> np.ndarray:
    values = np.empty(count)
    for i in range(count):
        values[i] = std * normal(rng)
    return values


@compiled
def gammas(rng: Rng, count: int, shape: float) -> np.ndarray:
    """Gamma draws of unit scale, by Marsaglia and Tsang's squeeze."""
    d = (shape if shape >= 1 else shape + 1) - 1 / 3
    c = 1 / math.sqrt(9 * d)
    values = np.empty(count)
    done = 0
    while done < count:
        z, u = normal(rng), 1 - unit(rng)
        v = (1 + c * z) ** 3
        if v > 0 and (u < 1 - 0.0331 * z**4 or math.log(u) < z * z / 2 + d * (1 - v + math.log(v))):
            values[done] = d * v if shape >= 1 else d * v * (1 - unit(rng)) ** (1 / shape)
            done += 1
    return values
