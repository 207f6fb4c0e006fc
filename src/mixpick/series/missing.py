"""Numbers that stand for a missing value, such as -999."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from mixpick.errors import MixpickError

# Nines, sevens or eights, the ends of integer types, and the fill values of NetCDF and the like.
_USUAL_CODE = re.compile(
    r"9\.?9[9.]*(8|25)?|([78])\2\2[\d.]*(?<=\2)|[67]999|3276[678]|6553[45]|214748364[78]"
    r"|429496729[45]|.*e\+[23]\d"
)
_MOST_CODES = 3  # At either end of a series' range.


def without_codes(values: np.ndarray, missing: Sequence[str] | None) -> np.ndarray:
    """With NaN for the numbers in `missing`, also where a file stores them as float32."""
    codes = [float(code) for code in missing or () if re.fullmatch(r"[-+]?[\d.]*\d(e.?\d+)?", code)]
    if not codes:
        return values
    with np.errstate(over="ignore"):
        return np.where(
            np.isin(values, [*codes, *np.array(codes, np.float32).tolist()]), np.nan, values
        )


def _spelled(value: float) -> str:
    return repr(float(value)).removesuffix(".0") if value % 1 == 0 else f"{value:.7g}"


def _is_usual(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(_spelled(abs(value))))


def _may_be_code(value: float) -> bool:
    return (value < 0 and (value % 1 == 0 or value < -99)) or _is_usual(value)


def _is_far(code: float, count: int, rest: np.ndarray) -> bool:
    """`rest` are the other values, sorted and distinct. A likelier code need not lie as far off."""
    usual = _is_usual(code)
    if not len(rest):
        return usual and code <= -99
    distance, spread = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
    if not _may_be_code(code):
        return len(rest) >= 20 and distance > 5 * spread
    if len(rest) < 8:  # Values on a few levels, such as prices or states, are all far apart.
        return distance > spread if usual and not 0 < code < 1000 else distance > 20 * spread > 0
    if distance > (1 if usual else 2) * spread:
        return True
    if rest[0] >= 0 and code <= -99:
        return usual or count > 1
    if rest[0] >= 0 and code in (-1, -9):  # Among whole numbers, these may be returned goods.
        return count > 2 and (np.mean(rest % 1 != 0) > 0.5 or distance > 5 * np.diff(rest).max())
    return usual and count > 1 and not -99 < code < 999 and distance > spread / 10


def far_off_codes(values: np.ndarray) -> dict[float, int]:
    """How often each number occurs that looks like a code, and lies far from the other values.

    >>> far_off_codes(np.array([3, -999, 5, 4, -999])), far_off_codes(np.array([0, 0, 70, 71.0]))
    ({-999.0: 2}, {})
    """
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    repeats = int(np.count_nonzero(values == high))
    found = {high: repeats} if high > 0 and repeats > 2 else {}
    if not (found or _may_be_code(low) or _may_be_code(high)):
        return {}
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for end in (slice(None), slice(None, None, -1)):
        # Codes lie close to each other, as -999 and -888 do, so all that may be one are set aside.
        suspects = [*takewhile(_may_be_code, levels[end][:_MOST_CODES])]
        found |= dict(zip(suspects, counts[end].tolist(), strict=False))
    rest = levels[~np.isin(levels, [*found])]
    # Among many series, a few peak at 99 by chance.
    likely = {code: n for code, n in found.items() if n > 1 or not -99 < code < 9999}
    return {float(code): n for code, n in likely.items() if _is_far(code, n, rest)}


def refuse_codes(path: Path, series: Mapping[str, np.ndarray], given: Sequence[str]) -> None:
    counts, names = Counter[float](), {}
    for name, values in series.items():
        for code, count in far_off_codes(values).items():
            counts[code] += count
            names[code] = name
    # A single far-off value is an ordinary outlier, unless it is a well-known code.
    if suspects := [code for code, n in counts.most_common() if n > 1 or _is_usual(code)][:5]:
        code, codes = suspects[0], ",".join([*given, *map(_spelled, suspects)])
        times = "once" if counts[code] == 1 else f"{counts[code]:,} times"
        raise MixpickError(
            f"{path}: {_spelled(code)} occurs {times}, far from the other values of "
            f"series such as {names[code]!r}. Set the reading option `missing` to {codes} if that "
            f"stands for a missing value, or to {','.join([*given, 'none'])} if it is real"
        )
