"""Which columns of a table hold its times, the names of its series, and its values."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.errors import MixpickError, unknown
from mixpick.series.numbers import holds_numbers
from mixpick.series.settings import ReadingOptions
from mixpick.series.tables import Table, column_key, listed
from mixpick.series.times import CLOCK, MONTH, WEEKDAY, holds_dates

TIME_NAMES = ("ds", "timestamp", "datetime", "date")
# These may also be a part of the time, so a column of whole dates goes first.
PERIOD_NAMES = (
    *("time", "period", "day", "week", "month", "quarter", "year"),
    *("yearweek", "year_week", "epiweek", "yearmonth", "year_month"),
)
# Short names count only above such numbers, since MO is also a state and HR a heart rate.
_ALIASES = {
    "year": (["yr", "yyyy", "jahr", "année", "año", "ano", "anno"], r"\d{4}"),
    "month": (["mo", "mon", "mnth", "mm", "monat", "mois", "mes", "mese"], r"0?[1-9]|1[0-2]"),
    "day": (["dy", "dd", "date", "jour", "día", "dia", "giorno"], r"[0-3]?\d"),
    "hour": (
        ["hr", "hh", "he", "hour_ending", "stunde", "heure", "hora", "ora"],
        r"([01]?\d|2[0-4])(:00)*",
    ),
    "part of year": (["period"], r"[MQ]?\d\d?"),
}
_CALENDARS = {
    ("year", "month", "day"): "-",
    ("year", "doy"): "-D",
    ("year", "week"): "-",
    ("year", "month"): "-",
    ("year", "quarter"): "-Q",
    ("year", "part of year"): "-",
}
_COUNTER_NAMES = (
    "hour",
    "minute",
    "weekday",
    "doy",
    "id",
    "index",
    "rownames",
    "record",
    "decimal_date",
)
NAMING = re.compile(
    r"(.*_)?(id|store|shop|dept|item|sku|product|station|site|sensor|device|meter|series)"
    r"(_?(no|nr|nbr|number|code|name))?"
)
_CALENDAR_WORD = rf"(?i){MONTH}|{WEEKDAY}|q[1-4]"
_PLACE = re.compile(r"lat(itude)?|long?(itude)?|elevation|altitude")


class Layout(NamedTuple):
    times: pa.ChunkedArray
    time_name: str
    ids: list[int]
    """The places of the columns that name a row's series. A wide table has none."""
    values: list[int]
    remarks: list[int]
    """Columns that are taken to name no series, since no time repeats."""


def find_layout(table: Table, options: ReadingOptions, values: Sequence[int] = ()) -> Layout:
    """`values` are the columns of values, if they are known."""
    ids, values = named(table, options.id_columns), [*values] or named(table, options.value_columns)
    parts, glue = _date_columns(table, options.time_column)
    time, taken = parts[0], {*parts, *ids, *values}
    cells = [_whole(table.columns[place]) for place in parts]
    texts = (each.cast(pa.string()) for each in cells)
    times = cells[0] if len(parts) == 1 else pc.binary_join_element_wise(*texts, glue)
    if clock := _clock_columns(table, times, taken, len(parts) > 1):
        times, taken = _with_clock(table, times, clock), {*taken, *clock}
    filled = table.filled()
    free = [place for place in filled if place not in taken and table.names[place]]
    for place in filled[1:] if table.delimiter else ():
        # A first column without a name is an index. A later one may be the half of a number.
        if place not in taken and not table.names[place]:
            row = pc.index(table.columns[place].is_valid(), True).as_py()
            raise table.error(row, f"it has a value in column {place + 1}, which has no name")
    remarks: list[int] = []
    if not ids:
        ids, remarks = _id_columns(table, times, free, options)
    free = [place for place in free if place not in ids]
    values = values or _value_columns(table, time, bool(ids), free, options)
    if not (ids or options.time_column):
        _refuse_second_times(table, time, values)
    names = [table.names[place] for place in values]
    if len(set(names)) < len(names):
        raise MixpickError(f"{table.path} has the column {max(names, key=names.count)!r} twice")
    table.leave_out_all_but({*taken, *ids, *values})
    name = column_key(table.names[parts[-1]])
    return Layout(times, name, ids, values, [] if options.value_columns else remarks)


def _refuse_second_times(table: Table, time: int, values: Sequence[int]) -> None:
    """Tables may stand side by side, each with its own dates."""
    for place in range(min(values), max(values)):
        cells, is_namesake = table.columns[place], table.keys[place].startswith(table.keys[time])
        if is_namesake and holds_dates(cells) and not cells.equals(table.columns[time]):
            raise _unclear(table, "the times", "time_column", [time, place])


def named(table: Table, names: Sequence[str] | None) -> list[int]:
    places = []
    for name in names or ():
        if (place := table.find(name)) is None:
            raise MixpickError(f"{table.path}: {unknown('column', name, table.names)}")
        places.append(place)
    return places


def find_part(table: Table, part: str) -> int | None:
    aliases, pattern = _ALIASES.get(part, ([], ""))
    if (place := table.find(part)) is not None:
        return place
    place = table.find(*aliases, *["tag"] * (part == "day" and "monat" in table.keys))
    cells = [] if place is None else table.columns[place][:100].to_pylist()
    return place if all(re.fullmatch(pattern, str(cell)) for cell in cells) else None


def _unclear(table: Table, role: str, option: str, places: Sequence[int]) -> MixpickError:
    names = [table.names[place] for place in places] or table.names
    return MixpickError(
        f"{table.path}: of {listed('column', names, 12)}, {'more than one' if places else 'none'} "
        f"looks like {role}: set the reading option `{option}`"
        + ", or `across` if the header holds them"
        * (option == "time_column" and not places)
    )


def _date_columns(table: Table, given: str | None) -> tuple[list[int], str]:
    """One column, or those of a year and its parts, with the text that joins them to a date."""
    if given:
        return named(table, [given]), ""
    place = table.find(*TIME_NAMES)
    if place is not None and place != find_part(table, "day"):
        return [place], ""
    dated = [place for place, column in enumerate(table.columns) if holds_dates(column)]
    dated = [place for place in dated if table.keys[place] != "year"]  # As in 2019/20.
    if len(dated) == 1:
        return dated, ""
    for parts, glue in _CALENDARS.items():
        places = [place for part in parts if (place := find_part(table, part)) is not None]
        if len(places) == len(parts):
            return places, glue
    if (place := table.find(*TIME_NAMES, *PERIOD_NAMES)) is None:
        raise _unclear(table, "the times", "time_column", dated)
    return [place], ""


def _clock_columns(
    table: Table, days: pa.ChunkedArray, taken: set[int], in_parts: bool
) -> list[int]:
    """The time of day, if it stands apart from the date: whole, or as an hour and its parts."""
    hour, time = find_part(table, "hour"), table.find("time")
    free = [place for place in table.filled() if place not in taken]
    if pc.any(pc.match_substring_regex(_bare(days[:1000]), r":|^\d{9}|^\d{1,7}$")).as_py():
        return []
    # Where a series has one row a day, an hour may be that of the day's peak.
    repeats = cache(lambda: in_parts or _days_repeat(table, days))
    for place in sorted(free, key=lambda place: (place != time, place != hour)):
        cells = table.columns[place]
        is_clock = re.fullmatch(CLOCK, text := str(cells[0])) and (":" in text or place == time)
        if is_clock and (place in (time, hour, 1) or (_is_repetitive(cells) and repeats())):
            return [place]
    if hour is None and time in free and str(table.columns[time][0]).isdigit():
        hour = time if _is_repetitive(table.columns[time]) else None
    if hour not in free or not repeats():
        return []
    parts = (hour, table.find("minute"), table.find("second"))
    return [place for place in parts if place is not None]


def _is_repetitive(cells: pa.ChunkedArray) -> bool:
    return 3 * len(cells.unique()) <= 2 * len(cells)


def _days_repeat(table: Table, days: pa.ChunkedArray) -> bool:
    """Within a series, as far as any column that may name one tells."""

    def may_name(place: int) -> bool:
        cells = table.columns[place]
        is_word = cells.type == pa.string() and re.fullmatch(r"[^\W\d][^:]*", str(cells[0]))
        return bool(is_word or NAMING.fullmatch(table.keys[place])) and _is_repetitive(cells)

    names = [table.columns[place] for place in table.filled() if may_name(place)]
    keys = pa.table({str(n): key for n, key in enumerate([days, *names])})
    return len(keys.group_by(keys.column_names).aggregate([])) < len(days)


def _whole(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """pandas writes the year 2024 as 2024.0, once its column has held a NaN."""
    head = cells[:100].cast(pa.string())
    if not pc.all(pc.match_substring_regex(head, r"^\d+\.0$")).as_py():
        return cells
    return pc.replace_substring_regex(cells, r"\.0$", "")


def _bare(days: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(days.cast(pa.string()), r"[ T]0?0:00(:00)?(\.0*)?$", "")


def _with_clock(table: Table, days: pa.ChunkedArray, places: Sequence[int]) -> pa.ChunkedArray:
    parts = [pc.utf8_lpad(_whole(table.columns[p]).cast(pa.string()), 2, "0") for p in places]
    if pc.any(pc.match_substring_regex(parts[0], r"^\d{3,4}$")).as_py():  # 930 is 09:30.
        parts[0] = pc.replace_substring_regex(
            pc.utf8_lpad(parts[0], 4, "0"), r"^(..)(..)$", r"\1:\2"
        )
    clock = pc.binary_join_element_wise(*parts, ":")
    clock = pc.replace_substring_regex(clock, r"^\d\d$", r"\0:00")
    return pc.binary_join_element_wise(_bare(days), clock, " ")


def _id_columns(
    table: Table, times: pa.ChunkedArray, free: Sequence[int], options: ReadingOptions
) -> tuple[list[int], list[int]]:
    """The column that names the series, or else those that might."""
    place = table.find("unique_id", "item_id", "series_id")
    if place is not None and place in free:
        return [place], []
    texts, numbers, sparse = list[int](), list[int](), list[int]()
    for place in free:
        cells, key = table.columns[place], table.keys[place]
        is_text = cells.type == pa.string() and not holds_numbers(cells, options.missing)
        is_text |= key.split("_")[-1] == "id"
        # A name may stand only in the first row of its series, as in merged cells.
        is_filled = 2 * cells.null_count < len(cells)
        if is_text and not is_filled and place == 0 and cells[0].is_valid:
            sparse = [place]
        may_name = (is_text or NAMING.fullmatch(key)) and is_filled
        if may_name and 1 < len(cells.drop_null().unique()) < len(cells) - cells.null_count:
            (texts if is_text else numbers).append(place)
    if not (found := texts or numbers or sparse) or len(times.unique()) > 0.9 * len(times):
        return [], texts + numbers
    # A name and its code tell the same rows apart.
    counts = (len(table.joined(some, "/").unique()) for some in (found, found[:1]))
    if len(found) > 1 and len(set(counts)) > 1:
        raise _unclear(table, "the names of the series", "id_columns", found)
    return found[:1], []


def require_remarks(table: Table, places: Sequence[int], instants: np.ndarray) -> None:
    """Series that share no time look like one series with a remark. Ask, where that may be so."""
    for place in places:
        encoded = table.columns[place].dictionary_encode().combine_chunks()
        known = encoded.is_valid().to_numpy(zero_copy_only=False)
        codes, times = encoded.indices.drop_null().to_numpy(), instants[known]
        count, first = len(encoded.dictionary), str(encoded.dictionary[0])
        if table.keys[place] in (*PERIOD_NAMES, "weekday") or re.fullmatch(_CALENDAR_WORD, first):
            continue
        order = np.lexsort((times, codes))
        gaps = np.diff(times[order])[np.diff(codes[order]) == 0]
        in_blocks = any(
            np.count_nonzero(np.diff(each)) < count for each in (codes, codes[times.argsort()])
        )
        in_turns = (
            len(gaps) >= 2 * count
            and 2 * np.unique(gaps, return_counts=True)[1].max() >= len(gaps)
            and gaps.min() > np.median(np.diff(np.sort(times)))
        )
        is_text = not holds_numbers(table.columns[place], None)
        if (in_blocks and (is_text or len(gaps) >= 2 * count)) or in_turns:
            raise MixpickError(
                f"{table.path}: the column {table.names[place]!r} may name series that "
                f"{'follow one another in time' if in_blocks else 'take turns'}. If it does, set "
                "the reading option `id_columns` to it; if it is a remark, set `value_columns`"
            )


def _value_columns(
    table: Table, time: int, long: bool, free: Sequence[int], options: ReadingOptions
) -> list[int]:
    # In a wide table, `y` may be one series among others, and beside `x` it is a coordinate.
    standard = long or table.keys[time] in ("ds", "timestamp")
    is_axis = "x" in table.keys and ("z" in table.keys or table.keys[time] != "ds")
    place = table.find(*["y"] * (not is_axis), "target", *["value"] * long) if standard else None
    if place is not None and place in free:
        return [place]
    counters = {table.find(name) for name in (*PERIOD_NAMES, *_COUNTER_NAMES)}
    numeric = [
        p for p in free if p not in counters and holds_numbers(table.columns[p], options.missing)
    ]
    numeric = _without_labels(table, time, numeric) or numeric
    if not numeric or (long and len(numeric) > 1):
        raise _unclear(table, "the values", "value_columns", numeric)
    return numeric


def _without_labels(table: Table, time: int, places: list[int]) -> list[int]:
    """Numbers may count the rows, or say in each whose values these are, as `Store` does."""
    stems = [re.sub(r"\d", "", table.keys[place]) for place in places]

    def is_label(place: int) -> bool:
        cells, key = table.columns[place], table.keys[place]
        apart = len(places) < 5 and len(cells) >= 16 and stems.count(stems[places.index(place)]) < 2
        apart = apart and bool(re.fullmatch(r"[1-9]\d*", str(cells[0])))
        if place < time and str(cells[0]) == "1" and str(cells[-1]) == str(len(cells)):
            return len(cells.unique()) == len(cells)
        may_be = place < time or apart or NAMING.fullmatch(key) or _PLACE.fullmatch(key)
        return bool(may_be) and len(cells.unique()) == 1

    return [place for place in places if not is_label(place)]
