"""Which columns of a table hold its times, the names of its series, and its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mixpick.errors import MixpickError, unknown
from mixpick.logs import logger
from mixpick.series.numbers import holds_numbers
from mixpick.series.settings import ReadingOptions
from mixpick.series.tables import Table
from mixpick.series.times import holds_dates

_TIME_NAMES = ("ds", "timestamp", "datetime", "date")
# These may also be a part of the time, so a column of whole dates goes first.
_PERIOD_NAMES = ("time", "period", "day", "week", "month", "quarter", "year")
_CALENDARS = {
    ("year", "month", "day"): "-",
    ("year", "week"): "-W",
    ("year", "month"): "-",
    ("year", "quarter"): "-Q",
}
_COUNTER_NAMES = ("hour", "weekday", "id", "index", "rownames")


class Layout(NamedTuple):
    times: pa.ChunkedArray
    ids: list[int]
    """The places of the columns that name a row's series. A wide table has none."""
    values: list[int]


def find_layout(table: Table, options: ReadingOptions) -> Layout:
    ids, values = _named(table, options.id_columns), _named(table, options.value_columns)
    parts, glue = _time_columns(table, options.time_column)
    time, taken = parts[0], {*parts, *ids, *values}
    times = table.columns[time] if len(parts) == 1 else table.joined(parts, glue)
    if (clock := _clock_column(table)) is not None and clock not in taken:
        times = pc.binary_join_element_wise(times.cast(pa.string()), table.columns[clock], " ")
        taken.add(clock)
    filled = [p for p, cells in enumerate(table.columns) if cells.null_count < len(cells)]
    free = [place for place in filled if place not in taken and table.names[place]]
    for place in filled:
        # A first column without a name is an index. A later one may be the half of a number.
        if table.delimiter and place and place not in taken and not table.names[place]:
            row = pc.index(table.columns[place].is_valid(), True).as_py()
            raise table.error(row, f"it has a value in column {place + 1}, which has no name")
    ids = ids or _id_columns(table, times, free, bool(values))
    free = [place for place in free if place not in ids]
    values = values or _value_columns(table, time, bool(ids), free)
    unfilled = sorted({*range(len(table.names))} - {*filled})
    empty = [table.names[place] for place in unfilled if table.names[place]]
    if empty and not ids and not options.value_columns:
        logger.warning("%s: these columns are empty, and left out: %s", table.path, empty[:12])
    names = [table.names[place] for place in values]
    if len(set(names)) < len(names):
        raise MixpickError(f"{table.path} has the column {max(names, key=names.count)!r} twice")
    return Layout(times, ids, values)


def _named(table: Table, names: Sequence[str] | None) -> list[int]:
    places = []
    for name in names or ():
        if (place := table.find(name)) is None:
            raise MixpickError(f"{table.path}: {unknown('column', name, table.names)}")
        places.append(place)
    return places


def _unclear(table: Table, role: str, option: str, places: Sequence[int]) -> MixpickError:
    names = [repr(table.names[place]) for place in places or range(len(table.names))]
    return MixpickError(
        f"{table.path}: {'more than one' if places else 'none'} of the columns "
        f"{', '.join(names[:12])}{', …' * (len(names) > 12)} looks like {role}: "
        f"set the reading option `{option}`"
    )


def _time_columns(table: Table, given: str | None) -> tuple[list[int], str]:
    """One column, or those of a year and its parts, with the text that joins them to a date."""
    if given:
        return _named(table, [given]), ""
    if (place := table.find(*_TIME_NAMES)) is not None:
        return [place], ""
    dated = [place for place, column in enumerate(table.columns) if holds_dates(column)]
    if len(dated) == 1:
        return dated, ""
    for names, glue in _CALENDARS.items():
        if all(table.find(name) is not None for name in names):
            return _named(table, names), glue
    if (place := table.find(*_PERIOD_NAMES)) is None:
        raise _unclear(table, "the times", "time_column", dated)
    return [place], ""


def _clock_column(table: Table) -> int | None:
    """The time of day, if it stands apart from the date."""
    for place, column in enumerate(table.columns):
        if re.fullmatch(r"(?i)\d\d?(:\d\d){1,2} ?([ap]m)?", str(column[0])):
            return place if place in (1, table.find("time")) else None
    return None


def _id_columns(
    table: Table, times: pa.ChunkedArray, free: Sequence[int], values_named: bool
) -> list[int]:
    place = table.find("unique_id", "item_id", "series_id")
    if place is not None and place in free:
        return [place]
    columns = {place: table.columns[place] for place in free}
    candidates = [
        place
        for place, cells in columns.items()
        if table.names[place].lower().replace("_", " ").split()[-1:] == ["id"]
        or (cells.type == pa.string() and not holds_numbers(cells))
        if 2 * cells.null_count < len(cells) and len(cells.unique()) < len(cells)
    ]
    varied = [place for place in candidates if len(columns[place].drop_null().unique()) > 1]
    if not varied:
        return []
    # Where next to no time repeats, text is a remark, unless series follow one another in time.
    if len(times.unique()) > 0.9 * len(times):
        for place in varied:
            if not values_named and _comes_in_blocks(columns[place]):
                raise MixpickError(
                    f"{table.path}: the column {table.names[place]!r} may name series that follow "
                    "one another in time. If it does, set the reading option `id_columns` to it; "
                    "if it is a remark, set `value_columns`"
                )
        return []
    if len(varied) > 1:
        raise _unclear(table, "the names of the series", "id_columns", varied)
    return varied


def _comes_in_blocks(cells: pa.ChunkedArray) -> bool:
    cells = cells.drop_null()
    changes = pc.sum(pc.not_equal(cells[1:], cells[:-1])).as_py()
    return changes + 1 == len(cells.unique())


def _value_columns(table: Table, time: int, long: bool, free: Sequence[int]) -> list[int]:
    # In a wide table, `y` may be one series among others.
    standard = long or time == table.find("ds", "timestamp")
    place = table.find("y", "target", *["value"] * long) if standard else None
    if place is not None and place in free:
        return [place]
    counters = {table.find(name) for name in (*_PERIOD_NAMES, *_COUNTER_NAMES)}
    numeric = [p for p in free if p not in counters and holds_numbers(table.columns[p])]
    if not numeric or (long and len(numeric) > 1):
        raise _unclear(table, "the values", "value_columns", numeric)
    if not long and (others := [table.names[place] for place in sorted({*free} - {*numeric})]):
        logger.warning("%s: these columns are not read as series: %s", table.path, others[:12])
    return numeric
