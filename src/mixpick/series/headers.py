"""A table's header: which rows make it, and whether times run across it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, product
from typing import NamedTuple

from mixpick.series.numbers import MISSING, is_number
from mixpick.series.tables import column_key
from mixpick.series.times import MONTH, WEEKDAY, is_date

_USUAL_NAMES = {"ds", "date", "time", "timestamp", "unique_id", "item_id", "y", "target", "value"}
# The first and the last of a year's columns, in several languages and as Roman numerals.
_ENDS_OF_A_YEAR = {
    ("month", 12): r"(j[aä]n|ene|gen)\D*\n(d[eéi])\D*|sty.*\ngru.*|led.*\npro.*|tammi.*\njoulu.*"
    r"|oca.*\nara.*|янв.*\nдек.*|i\nxii|djf\nndj|1[月월]\n12[月월]",
    ("quarter", 4): r"i\niv|1\. ?q\D*\n4\. ?q\D*|1q\n4q",
}
# What a label may be, how it is spelled, and how many it takes to be more than a coincidence.
_LABELS = {
    "month": (rf"(?:\D*[_.])?({MONTH})\.?(?:_\D*)?", 3),
    "weekday": (rf"({WEEKDAY})\.?", 5),
    "quarter": (r"(?:q|qtr|quarter)[ _]?([1-4])", 4),
    "time": (r"(\d\d?:\d\d(?::\d\d)?)(?: ?- ?\d\d?:\d\d)?", 3),
    "year": (r"(?:x|y|yr)?((?:1[5-9]|2[01])\d\d)(?: \[yr\d+\])?", 2),
    "hour": (r"(?:h|hr|he|hour)[ _]?(\d\d?)", 23),
    "step": (r"(?:[vdtfxmwp]|day|wk|week|month|period|step|value|hh)?[ _]?(\d+)", 8),
}


class Labels(NamedTuple):
    kind: str
    """A key of `_LABELS`, or `date`."""
    texts: dict[int, str]
    """By the place of their column."""


def time_labels(names: Sequence[str], fewest: int | None = None) -> Labels | None:
    """The columns that are named after times or parts of them, if most are."""
    for ((kind, count), ends), first in product(_ENDS_OF_A_YEAR.items(), range(8)):
        year = names[first : first + count]
        if len(year) == count > len(names) - 9 and re.fullmatch(ends, _ends(year)):
            return Labels(kind, {first + n: str(n + 1) for n in range(count)})
    for kind, (pattern, usual) in [*_LABELS.items(), ("date", (r"x?(.*\d.*)", 2))]:
        matches = map(re.compile(pattern, re.IGNORECASE).fullmatch, names)
        texts = {place: match[1] for place, match in enumerate(matches) if match}
        if kind == "date" and not any(map(is_date, [*texts.values()][-3:])):
            continue
        texts = {place: text for place, text in texts.items() if kind != "date" or is_date(text)}
        if kind == "hour" and len(texts) > 25:
            continue
        if kind in ("hour", "step"):
            numbers = list(map(int, texts.values()))
            if not numbers or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
                continue
            if numbers[0] > 2 and names[min(texts)].isdigit():  # Article numbers, or 202401.
                continue
        enough = len(texts) >= max(fewest or usual, (len(names) - 4) / 2)
        if enough and len(set(texts.values())) == len(texts):
            return Labels(kind, texts)
    return None


def _ends(names: Sequence[str]) -> str:
    return f"{names[0]}\n{names[-1]}".lower()


def _is_word(cell: str) -> bool:
    return bool(re.match(r"\W*[^\W\d]", cell)) and cell.lower() not in MISSING


def find_header(head: list[list[str]], quoted: Sequence[bool]) -> tuple[list[str], int, int]:
    """The columns' names, the place of the first row of data, and the rows above it left out.

    `quoted` tells which rows begin with a quote.
    """
    full = [place for place, row in enumerate(head) if len(row) > 1 and any(row)]
    if not full:
        raise ValueError("expected a column of times and one of values, split by , ; | or tabs")
    header, used, first = _across(head, full) or _down(head, full)
    body = [head[place] for place in full if place >= first]
    [(width, _)] = Counter(map(len, body)).most_common(1) or [(0, 0)]
    if width == len(header) + 1 and all(row[-1] for row in body):
        starts = [row[0] for row in body]
        # R writes no name above its row names.
        if len(set(starts)) == len(starts) and (quoted[first] or starts[0] == "1"):
            header = ["", *header]
    if body and len(body[0]) == width and not any(header[width:]):
        header = (header + [""] * width)[:width]
    return header, first, sum(map(any, head[:first])) - used


def _across(head: list[list[str]], full: list[int]) -> tuple[list[str], int, int] | None:
    """A header of years or dates, which looks like a row of data."""
    filled = [sum(map(bool, row)) for row in head]
    place = next(place for place in full if 2 * filled[place] > max(filled))
    if (labels := time_labels(row := head[place])) is None or place == full[-1]:
        return None
    others = [cell for column, cell in enumerate(row) if column not in labels.texts]
    last = max(labels.texts)
    below = (cell for each in head[place + 1 :] for cell in each[last : last + 1])
    if any(map(_is_word, below)) or any(is_number(cell) or is_date(cell) for cell in others):
        return None
    return row, 1, place + 1


def _down(head: list[list[str]], full: list[int]) -> tuple[list[str], int, int]:
    """The data begin where the column of times does."""
    late = [head[place] for place in full[len(full) // 2 :]]
    for is_time in (is_date, is_number):
        found = Counter(n for row in late[:9] for n, cell in enumerate(row[:50]) if is_time(cell))
        if found and (is_time is is_number or 2 * max(found.values()) >= len(late[:9])):
            break
    else:
        raise ValueError("it holds no rows of data, with a time and a number in each")
    # Among numbers, the times are in a column with a name, and not in one such as 101.
    worded = {n for place in full[:20] for n, cell in enumerate(head[place][:50]) if _is_word(cell)}
    key = min(found, key=lambda n: (is_time is is_number and n not in worded, -found[n], n))

    def is_data(place: int) -> bool:
        return is_time("".join(head[place][key : key + 1]))

    def likeness(place: int) -> tuple[int, int]:
        words = [column_key(cell) for cell in head[place] if _is_word(cell)]
        return len(words) + len(_USUAL_NAMES.intersection(words)), place

    # A title may hold a date too, but two full rows in a run do not.
    runs = (n for n in range(len(full)) if all(map(is_data, full[n : n + 2])))
    start = next((n for n in runs if len(head[full[n]]) >= min(map(len, late[:9]))), 0)
    if not (above := full[:start]):
        raise ValueError("expected a header row that names the columns, above the first time")
    # A small table of its own may stand above, with more columns than the data have.
    fitting = [n for n in above if not any(head[n][len(late[0]) :]) and likeness(n)[0] > 1]
    wider = [n for n in above if fitting and n < fitting[-1] and any(head[n][len(late[0]) :])]
    top = max({*above} - {*wider}, key=likeness)
    last = above[-1]
    # A header of numbers, such as those of articles, has fewer words than the title above it.
    if last > top + 1 and not any(head[last - 1]) and any(head[last + 1]):
        top = last if _is_clear(head[last], late[0], key) and likeness(last)[0] == 1 else top
    names, clear = head[top], _is_clear(head[top], late[0], key)
    for first in full[above.index(top) + 1 : start + 1]:
        cell = "".join(head[first][key : key + 1])
        is_label = is_time is is_date and _is_word(cell) and not re.search(r"\d", cell)
        has_values = clear and not is_label and any(map(is_number, head[first]))
        if has_values or re.match(r"\W*\d", cell):
            break
    for highest in () if clear else range(above.index(top), -1, -1):
        rows = [head[place] for place in above[highest:] if place < first]
        if len(rows) > 1 and _is_clear(joined := _joined(rows, key), late[0], key):
            return joined, len(rows), first
    return names, 1, first


def _is_clear(names: list[str], row: list[str], key: int) -> bool:
    """Whether each value of the row has a name of its own. The first may be an index."""
    cells = enumerate(zip(names, row, strict=False))
    needed = [name for n, (name, cell) in cells if n != key and (name or (n and cell))]
    return all(needed) and len(set(needed)) == len(needed)


def _cover(left: str, cell: str) -> str:
    return cell or left


def _joined(rows: list[list[str]], key: int) -> list[str]:
    """Several header rows as one. An upper cell also covers the blanks to its right."""
    width = max(map(len, rows))
    padded = [row + [""] * (width - len(row)) for row in rows]
    rows = [[cell * (n != key) for n, cell in enumerate(row)] for row in padded]
    rows = [row for row in rows if any(row)]
    covered = [list(accumulate(row, _cover)) for row in rows[:-1]]
    names = [
        "/".join(filter(None, [*(row[n] for row in (covered if low else rows[:-1])), low]))
        for n, low in enumerate(rows[-1] if rows else [""] * width)
    ]
    names[key] = next((row[key] for row in padded[::-1] if row[key]), "")
    return names
