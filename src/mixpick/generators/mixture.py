"""Which window of which family each window of a mixture is."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np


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
