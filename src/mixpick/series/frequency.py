"""Frequencies, read without pandas, whose aliases change from one release to the next."""

import re
from typing import NamedTuple

from mixpick.errors import unknown

STEP = "step"
"""The unit of series whose steps have no known length."""
_NEWER_ALIASES = {
    "S": ["s"],
    "T": ["min"],
    "H": ["h"],
    "D": [],
    "B": [],
    "W": [],
    "SM": ["SME", "SMS"],
    "M": ["ME", "MS"],
    "Q": ["QE", "QS"],
    "A": ["Y", "YE", "YS", "AS"],
    STEP: [],
}
_UNITS = {alias: unit for unit, newer in _NEWER_ALIASES.items() for alias in (unit, *newer)}


class Frequency(NamedTuple):
    multiple: int
    unit: str
    """In the spelling that GIFT-Eval stores."""

    def __str__(self) -> str:
        return self.unit if self.multiple == 1 else f"{self.multiple}{self.unit}"


def parse_frequency(alias: str) -> Frequency:
    """Read a pandas alias in its old or new spelling, and drop its anchor.

    >>> [str(parse_frequency(alias)) for alias in ("15min", "h", "W-SUN", "YE-DEC")]
    ['15T', 'H', 'W', 'A']
    """
    match = re.fullmatch(r"([1-9]\d*)?([A-Za-z]+)(-[A-Z]{3})?", alias)
    if not match or match[2] not in _UNITS:
        raise unknown("frequency", alias, _NEWER_ALIASES)
    return Frequency(int(match[1] or 1), _UNITS[match[2]])
