"""Tables with times across their header: a row for each series, or for each year or day."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.errors import MixpickError
from mixpick.series.headers import Labels, time_labels
from mixpick.series.layout import PERIOD_NAMES, TIME_NAMES, find_part, named
from mixpick.series.numbers import MISSING, holds_numbers
from mixpick.series.settings import ReadingOptions
from mixpick.series.tables import Table, as_mask
from mixpick.series.times import holds_dates

WHOLE_TIMES = ("date", "year", "step")


def find_across(table: Table, options: ReadingOptions) -> Labels | None:
    """Labels of a kind in `WHOLE_TIMES` make each row a series. Any other is a part of its time."""
    labels = time_labels(table.names, 2 if options.across else None)
    if options.across is False or not labels:
        if options.across:
            raise MixpickError(f"{table.path}: `across` is set, but its header holds no times")
        return None
    columns, kind = table.columns, labels.kind
    texts = {p: text for p, text in labels.texts.items() if p or holds_numbers(columns[p], None)}
    others = [place for place in table.filled() if place not in texts]
    year, month = (find_part(table, part) is not None for part in ("year", "month"))
    timed = options.time_column or table.find(*TIME_NAMES, *PERIOD_NAMES) is not None
    dated = any(holds_dates(columns[place]) for place in others)
    if kind in ("month", "quarter"):
        return Labels(kind, texts) if not dated and (year or _years(table, others)) else None
    if kind in ("time", "hour"):
        return Labels(kind, texts) if dated or (year and month) else None
    if kind == "year" and not (year or dated) and (month or "quarter" in table.keys):
        return Labels("year of", texts)
    if kind == "step" and (timed or dated):
        part = _part(len(texts), year, month, dated)
        # Only bare numbers, or names such as d1 and M1: V1 to V12 are as likely to be series.
        if part and options.across is None and table.names[max(texts)][0].lower() not in "vxf":
            raise MixpickError(
                f"{table.path}: its {len(texts)} numbered columns may be series, or the {part}s of "
                f"each row. Set the reading option `across` to false for series, or else to true"
            )
        if part and options.across:
            return Labels(part, texts)
    if options.across or not (timed or (dated and kind != "date")):
        # Steps are told from series by a column of names, which must not be one of odd dates.
        firsts = [str(columns[p][0]) for p in others if not holds_numbers(columns[p], None)]
        is_named = firsts and not re.search(r"(\b|_)(19|20)\d\d\b", firsts[0])
        if options.across or kind != "step" or is_named:
            return Labels(kind, texts)
    return None


def _part(count: int, year: bool, month: bool, dated: bool) -> str | None:
    if dated or (year and month):
        return {24: "hour", 31: None if dated else "day"}.get(count)
    return {4: "quarter", 12: "month", 52: "week", 53: "week"}.get(count) if year else None


def _years(table: Table, places: list[int]) -> list[int]:
    return [p for p in places if re.fullmatch(r"(1[5-9]|2[01])\d\d", str(table.columns[p][0]))][:1]


def melted(table: Table, labels: Labels, options: ReadingOptions) -> Table:
    """With a row for each value, and its label in a column that is named after its kind."""
    others = [place for place in table.filled() if place not in labels.texts]
    names, used = list(table.names), named(table, options.id_columns)
    if labels.kind in ("month", "quarter") and find_part(table, "year") is None:
        names[_years(table, others)[0]] = "year"
    parts = {find_part(table, part) for part in ("year", "month", "day", "quarter")}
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
