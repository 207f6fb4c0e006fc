"""Which window of which family each window of a mixture is."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from numbers import Real

import numpy as np

from mixpick.errors import MixpickError, unknown
from mixpick.generators.registry import GENERATORS, named_mixtures
from mixpick.weights import shares

Mixture = str | Mapping[str, float]
"""The name of a generator or of a shipped mixture such as "mixed11", or weights over those."""


def family_shares(mixture: Mixture) -> dict[str, Fraction]:
    """Each family's exact share of a mixture, in order of name."""
    if not isinstance(mixture, str | Mapping):
        raise MixpickError(f"expected a generator's name or a mapping of weights, got {mixture!r}")
    weights = {mixture: 1.0} if isinstance(mixture, str) else mixture
    for name, weight in weights.items():
        if ":" in str(name):
            raise MixpickError(f"{name}: only a study draws your own generators, in own_generators")
        if name not in (known := (*GENERATORS, *named_mixtures())):
            raise unknown("generator", name, known)
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 <= weight < math.inf:
            raise MixpickError(f"the weight of {name} must be a number from 0 up, got {weight!r}")
    if not any(weights.values()):
        raise MixpickError("a mixture needs at least one weight above zero")
    total: dict[str, Fraction] = defaultdict(Fraction)
    for name, share in shares(weights).items():
        parts = {name: Fraction(1)} if name in GENERATORS else family_shares(named_mixtures()[name])
        for family, within in parts.items():
            total[family] += share * within
    return dict(sorted(total.items()))


def deal(
    families: Mapping[str, Fraction], start: int, count: int
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Yield (family, the index of its first window, the rows that it fills) for a stretch.

    Each family in turn takes evenly spaced places among those still free. So the first n windows
    of a mixture are the first windows of each family, about n times its share of them.

    >>> for turn in deal({"ets": Fraction(1, 3), "sde": Fraction(2, 3)}, start=3, count=5):
    ...     print(*turn)
    ets 1 [0 3]
    sde 2 [1 2 4]
    """
    rows = np.arange(count, dtype=np.int64)
    unclaimed = Fraction(1)
    for name, share in families.items():
        numerator, denominator = (share / unclaimed).as_integer_ratio()
        stop = start + len(rows) + 1
        fits = max(stop * numerator, denominator) < 2**63
        places = np.arange(start, stop, dtype=np.int64 if fits else object)
        taken_before = -(-places * numerator // denominator)
        taken = np.diff(taken_before) > 0
        first = int(taken_before[0])
        if taken.any():
            yield name, first, rows[taken]
        rows, start, unclaimed = rows[~taken], start - first, unclaimed - share
