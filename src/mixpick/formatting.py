"""Numbers and lists as they are written in messages, tables and figures."""

from collections.abc import Iterable


def plural(count: int, noun: str) -> str:
    """A count with its noun.

    >>> plural(1, "seed"), plural(1200, "task")
    ('1 seed', '1,200 tasks')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Iterable[object], most: int = 20) -> str:
    """Items in a sentence, cut short after `most`.

    >>> listed("abc"), listed("abcd", most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def with_minus(number: str) -> str:
    """A formatted number with a true minus sign for its hyphen."""
    return number.replace("-", "−")


def percent(change: float) -> str:
    """A relative change, with its sign.

    >>> percent(-0.105), percent(0.033)
    ('−10.5%', '+3.3%')
    """
    return with_minus(f"{change:+,.1%}")


def percent_range(low: float, high: float) -> str:
    return f"[{percent(low)}, {percent(high)}]"


def no_formula(value: object) -> object:
    """Text that a spreadsheet would run gets a leading quote."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
