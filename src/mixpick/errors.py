"""The one exception that stands for a user's mistake or a bad file, as opposed to a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class MixpickError(ValueError):
    """An expected failure. Its message names the cause and is shown without a traceback."""


EXPECTED = (MixpickError, OSError, MemoryError)


def described(error: Exception) -> str:
    """What to tell the user of a failure.

    >>> described(MixpickError("no such study")), described(MemoryError()), described(KeyError(1))
    ('no such study', 'out of memory', 'KeyError: 1')
    """
    if isinstance(error, MemoryError):
        return f"out of memory: {error}".removesuffix(": ")
    return str(error) if isinstance(error, EXPECTED) else f"{type(error).__name__}: {error}"


def unknown(kind: str, name: object, choices: Iterable[str]) -> MixpickError:
    """The error for a name that is not among `choices`, with the nearest valid one.

    >>> print(unknown("model", "Moria", ["chronos", "moirai"]))
    unknown model 'Moria'; the nearest valid one is 'moirai' (choices: chronos, moirai)
    """
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0)
    message = f"unknown {kind} {name!r}"
    if nearest:
        message += f"; the nearest valid one is {by_lower_case[nearest[0]]!r}"
    if 1 < len(by_lower_case) <= 20:
        message += f" (choices: {', '.join(by_lower_case.values())})"
    return MixpickError(message)
