"""Weights over sources, and the exact counts that they lead to."""

from collections.abc import Mapping
from fractions import Fraction


def shares(weights: Mapping[str, float | Fraction]) -> dict[str, Fraction]:
    """Weights scaled to sum to one, without those that are zero.

    They are read as the decimals that were typed, so that 0.1 : 0.3 is exactly 1 : 3.
    """
    exact = {name: Fraction(str(weight)) for name, weight in weights.items() if weight}
    whole = sum(exact.values())
    return {name: weight / whole for name, weight in exact.items()}


def apportion(weights: Mapping[str, float | Fraction], total: int) -> dict[str, int]:
    """Whole counts that sum to `total`, by largest remainder. Ties go to the earlier name.

    >>> apportion({"tsi": 1, "ets": 1, "sde": 1}, 10)
    {'tsi': 3, 'ets': 4, 'sde': 3}
    """
    quotas = {name: share * total for name, share in shares(weights).items()}
    counts = {name: int(quota) for name, quota in quotas.items()}
    by_claim = sorted(quotas, key=lambda name: (counts[name] - quotas[name], name))
    for name in by_claim[: total - sum(counts.values())]:
        counts[name] += 1
    return counts
