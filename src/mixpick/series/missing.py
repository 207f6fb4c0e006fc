"""Numbers that stand for a missing value, such as -999."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mixpick.errors import MixpickError
from mixpick.logs import logger

# Nines, sevens or eights, the ends of integer types, and the fill values of NetCDF and the like.
_USUAL_CODE = re.compile(r"9\.?9[9.]*8?|([78])\1\1+|3276[78]|65535|214748364[78]|.*e\+[23]\d")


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
    return (value < 0 and value % 1 == 0) or _is_usual(value)


def far_off_codes(values: np.ndarray) -> dict[float, int]:
    """How often each number occurs that looks like a code, and lies far from the other values.

    >>> far_off_codes(np.array([3, -999, 5, 4, -999])), far_off_codes(np.array([0, 0, 70, 71.0]))
    ({-999.0: 2}, {})
    """
    if not any(map(_may_be_code, (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))))):
        return {}
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = {*range(len(levels))[:2], *range(len(levels))[-2:]}
    suspects = [place for place in ends if _may_be_code(levels[place])]
    rest, found = np.delete(levels, suspects), {}
    for place in suspects:
        code, usual = float(levels[place]), _is_usual(levels[place])
        if len(rest):
            distance, spread = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
            # Values on a few levels, such as prices or states, are all far from each other.
            varied = len(rest) >= 8 or (usual and (code < 0 or code > 1000))
            far = varied and distance > (1 if usual else 2) * spread
            # So is a large negative number, where nothing else is below zero or near it.
            far |= code <= -99 and rest[0] >= 0 and varied and (usual or counts[place] > 2)
        else:
            far = usual and code <= -99
        if far:
            found[code] = int(counts[place])
    return found


def refuse_codes(path: Path, series: Mapping[str, np.ndarray], given: Sequence[str]) -> None:
    counts, names = Counter[float](), {}
    for name, values in series.items():
        for code, count in far_off_codes(values).items():
            counts[code] += count
            names[code] = name
    if repeated := [code for code, count in counts.most_common(5) if count > 1]:
        code, codes = repeated[0], ",".join([*given, *map(_spelled, repeated)])
        raise MixpickError(
            f"{path}: {_spelled(code)} occurs {counts[code]:,} times, far from the other values of "
            f"series such as {names[code]!r}. Set the reading option `missing` to {codes} if that "
            f"stands for a missing value, or to {','.join([*given, 'none'])} if it is real"
        )
    for code in [code for code in counts if code < 0 and _is_usual(code)][:1]:
        logger.warning(
            "%s: a far-off %s in %r is read as a value. If it is none, set the option `missing`",
            *(path, _spelled(code), names[code]),
        )
