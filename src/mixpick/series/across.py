"""Tables with times across their header: a row for each series, or for each year or day."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.errors import MixpickError
from mixpick.series.headers import Labels, time_labels
from mixpick.series.layout import NAMING, PERIOD_NAMES, TIME_NAMES, find_part, named
from mixpick.series.numbers import MISSING, holds_numbers
from mixpick.series.settings import ReadingOptions
from mixpick.series.tables import Table, as_mask, column_key
from mixpick.series.times import MONTH, holds_dates

WHOLE_TIMES = ("date", "year", "step")
_OF_A_YEAR = ["month", "quarter", "week"]
_TIME_WORDS = rf"(?i)(\b|_)(19|20)\d\d\b|^({MONTH}|{'|'.join(PERIOD_NAMES)}|wk)(\b|[\d_])"
_SPELLINGS = {
    "year": r"(1[5-9]|2[01])\d\d",
    "month": f"(?i){MONTH}",
    "quarter": "(?i)q[1-4]",
    "week": r"(?i)w0\d",
}


def find_across(table: Table, options: ReadingOptions) -> Labels | None:
    """Labels of a kind in `WHOLE_TIMES` make each row a series. Any other is a part of its time."""
    labels = time_labels(table.names, 2 if options.across else None)
    if options.across and not labels:
        raise MixpickError(f"{table.path}: `across` is set, but its header holds no times")
    if not labels or options.across is False or (options.value_columns and not options.across):
        return None
    columns, kind = table.columns, labels.kind
    texts = {p: text for p, text in labels.texts.items() if p or holds_numbers(columns[p], None)}
    others = [place for place in table.filled() if place not in texts]
    year, month = (find_part(table, part) is not None for part in ("year", "month"))
    dated = any(holds_dates(columns[place]) for place in others if table.keys[place] != "year")
    time = table.find(*TIME_NAMES, *PERIOD_NAMES)
    timed = options.time_column or (time is not None and re.search(r"\d", str(columns[time][0])))
    if kind == "weekday" and (timed or dated):
        raise MixpickError(
            f"{table.path} has a column for each day of the week: give each day a row with its "
            "date, or set the reading option `across` to false if each column is a series"
        )
    neighbours = pairwise(text[:3].lower() for text in texts.values())
    if kind in ("month", "quarter") and {("dec", "jan"), ("4", "1")}.intersection(neighbours):
        raise _runs_over(table, kind, "year")
    if kind in ("month", "quarter", "weekday"):
        dated |= kind in table.keys  # The columns then mark each row's month with a 1.
        return Labels(kind, texts) if not dated and _parts(table, others, ["year"]) else None
    if kind in ("time", "hour"):
        return Labels(kind, _within_a_day(table, texts)) if dated or (year and month) else None
    if kind == "year" and not (year or dated) and _parts(table, others, _OF_A_YEAR):
        return Labels("year of", texts)
    if kind == "step" and (timed or dated):
        part = _part(len(texts), year, month, dated)
        # Only bare numbers, or names such as d1 and M1: V1 to V12 are more likely series.
        if part and options.across is None and table.names[max(texts)][0].lower() not in "vxf":
            raise MixpickError(
                f"{table.path}: its {len(texts)} numbered columns may be series, or the {part}s of "
                f"each row. Set the reading option `across` to false for series, or else to true"
            )
        if part == "time" and options.across:
            minutes = enumerate(range(0, 1440, 1440 // len(texts)), min(texts))
            texts = {place: "{}:{:02}".format(*divmod(minute, 60)) for place, minute in minutes}
        if part and options.across:
            return Labels(part, texts)
    # Steps are told from series by a column of names, which must not be one of odd dates.
    names = [str(columns[p][0]) for p in others if not holds_numbers(columns[p], None)]
    is_code = NAMING.fullmatch(table.keys[0]) or re.search("name|code|fips|zip", table.keys[0])
    is_named = not re.search(_TIME_WORDS, names[0]) if names else is_code
    # Beside years too, a column of plain numbers may count the times.
    needs_names = kind == "step" or (kind == "year" and others)
    is_wide = timed or (dated and kind != "date") or (needs_names and not is_named)
    return Labels(kind, texts) if options.across or not is_wide else None


def _runs_over(table: Table, part: str, whole: str) -> MixpickError:
    return MixpickError(
        f"{table.path}: the {part}s of each row run into a second {whole}, and the file does not "
        f"tell which of the two it names: give each {part} a row with its date"
    )


def _within_a_day(table: Table, texts: dict[int, str]) -> dict[int, str]:
    """A last column of 0:00 ends the day."""
    hours = [int(text.split(":")[0]) for text in texts.values()]
    falls = np.flatnonzero(np.diff(hours) < 0)
    if len(falls) != 1 or hours[-1] > hours[0]:
        return texts
    if not re.fullmatch("0+(:00)*", texts[max(texts)]):
        raise _runs_over(table, "time", "day")
    return texts | {max(texts): "24:00"}


def _part(count: int, year: bool, month: bool, dated: bool) -> str | None:
    if dated or (year and month):
        return {24: "hour", 48: "time", 96: "time", 31: None if dated else "day"}.get(count)
    return {4: "quarter", 12: "month", 52: "week", 53: "week"}.get(count) if year else None


def _parts(table: Table, places: list[int], parts: Sequence[str]) -> dict[str, int]:
    """The columns that hold these parts of a date, by their name or else by their first cells."""
    found = {part: place for part in parts if (place := find_part(table, part)) is not None}
    return found or {
        part: place
        for part in parts
        for place in places[::-1]
        if all(re.fullmatch(_SPELLINGS[part], str(cell)) for cell in table.columns[place][:2])
    }


def melted(table: Table, labels: Labels, options: ReadingOptions) -> Table:
    """With a row for each value, and its label in a column that is named after its kind."""
    others = [place for place in table.filled() if place not in labels.texts]
    names, used = list(table.names), named(table, options.id_columns)
    lacking = {"month": ["year"], "quarter": ["year"], "year of": _OF_A_YEAR}.get(labels.kind, [])
    for part, place in _parts(table, others, lacking).items():
        names[place] = part
    parts = {place for place, name in enumerate(names) if column_key(name) in PERIOD_NAMES}
    # Other numbers are totals and means.
    kept = [
        place
        for place in others
        if place in {*used, *parts}
        or place < min(labels.texts)
        or not holds_numbers(table.columns[place], options.missing)
    ]
    table.leave_out_all_but({*kept, *labels.texts})
    cells = [table.columns[place] for place in labels.texts]
    kind = pa.string() if any(column.type == pa.string() for column in cells) else pa.float64()
    values = pa.chunked_array([c for column in cells for c in column.cast(kind).chunks], kind)
    # An empty cell may stand for a time that does not exist, such as 30 February.
    blank = pc.is_in(pc.ascii_lower(values.cast(pa.string())), pa.array([*MISSING, None]))
    known = np.flatnonzero(~as_mask(blank))
    label, row = np.divmod(known, len(table.rows))
    return replace(
        table,
        names=[*(names[place] for place in kept), labels.kind.split()[0], "value"],
        columns=[
            *(table.columns[place].take(row) for place in kept),
            pa.chunked_array([pa.array(list(labels.texts.values())).take(label)]),
            values.take(known),
        ],
        rows=table.rows[row],
    )


def row_names(table: Table, labels: Labels, options: ReadingOptions) -> list[str]:
    """From as few of the first columns as tell the rows apart, text before numbers."""
    given = named(table, options.id_columns)
    others = [place for place in table.filled() if place not in labels.texts]
    others = [p for p in others if p < min(labels.texts)] or others
    others = [p for p in others if len(table.columns[p].unique()) > 1] or others
    others.sort(key=lambda place: holds_numbers(table.columns[place], None))
    places, names = given, [str(row + 1) for row in range(len(table.rows))]
    for places in [given] if given else (others[: n + 1] for n in range(len(others))):
        cells = zip(*(table.columns[p].cast(pa.string()).to_pylist() for p in places), strict=True)
        names = ["/".join(filter(None, row)) for row in cells]
        if all(names) and len(set(names)) == len(names):
            break
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if not name or rows.setdefault(name, row) != row:
            problem = f"the same name as row {table.rows[rows[name]]}" if name else "no name"
            raise table.error(row, f"its series has {problem}: correct that, or set `id_columns`")
    table.leave_out_all_but({*places, *labels.texts})
    return names
