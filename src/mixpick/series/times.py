"""Times as seconds since 1970, from timestamps or from text in the usual spellings."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.series.periods import numbered_periods, with_last_zero
from mixpick.series.settings import ReadingOptions
from mixpick.series.tables import Table, as_mask

_DAY_FIRST = {"%d %m %Y": True, "%d %m %y": True, "%m %d %Y": False, "%m %d %y": False}
_FORMATS = (
    *("%Y %m %d", *_DAY_FIRST, "%d %b %Y", "%d %b %y", "%b %d %Y", "%Y %b %d"),
    *("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%b %y", "%Y d %j"),
)
_RESPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^(\d{4})(\d\d)(\d\d)?$": r"\1 \2 \3",
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|[年月日]": " ",
    r"([a-z]{3})[a-z]*": r" \1 ",
    r"(?<=\d{4})\W?m(?=\d)": " ",
    r"q+([1-4])": lambda quarter: f" {3 * int(quarter[1]) - 2} ",
    r"-d(?=\d+$)": " d ",
    r"\W+": " ",
}
MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
WEEKDAY = "(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
CLOCK = r"\d\d?(?:[:.h]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?:\s?[AaPp][Mm])?|\s?[AaPp][Mm])"
_PARTS = (
    rf"^(?P<date>\D*(?:\d.*?)?)(?:[T\s,]+(?P<clock>{CLOCK})"
    r"\s?(?P<offset>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$"
)
# As in 2024013114, with or without minutes and seconds. It would pass for a Unix time.
_COMPACT = r"^((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)([01]\d|2[0-4])([0-5]\d)?([0-5]\d)?$"
_PROBED_CELLS = 1000
_YEAR = 365 * 86_400
_EPOCH = datetime(1970, 1, 1)


class Times(NamedTuple):
    instants: np.ndarray
    """In UTC, if the zone is known."""
    local: np.ndarray
    """As the clock on the wall showed them."""
    dated: bool = True
    """If not, the file only counts its steps, and both arrays hold those counts."""
    zone: str | None = None
    fractions: bool = False
    """Whether parts of a second were dropped."""


def is_date(text: str) -> bool:
    """Whether it is a date that is more than a number, or one such as 20240131 or 202401."""
    parts = re.match(_PARTS, text) if len(text) < 60 else None
    if not parts or re.fullmatch(r"(?!(19|20)\d{4}(\d\d)?$)[-+]?\d*[.,]?\d*", text):
        return False
    is_week = re.fullmatch(r"(?i)\d{4}\W?w\d\d?", text)
    fiscal = re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", text)
    if is_week or (fiscal and (int(fiscal[1]) + 1) % 100 == int(fiscal[2])):
        return True
    return any(_date(parts["date"], form) is not None for form in _FORMATS)


def holds_dates(column: pa.ChunkedArray) -> bool:
    """Whether it begins with a date that is more than a number."""
    if column.type != pa.string():
        return pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)
    first = str(column.drop_null()[0]) if column.null_count < len(column) else ""
    return not first.isdigit() and is_date(first)


def read_times(
    table: Table, column: pa.ChunkedArray, name: str, series: np.ndarray, options: ReadingOptions
) -> Times:
    """`name` is the column's, and `series` numbers each row's series."""
    fractions = False
    for row in np.flatnonzero(as_mask(column.is_null())):
        raise table.error(row, "it has no time: fill it in, or delete the row")
    if not (pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)):
        column = with_last_zero(_spell_out_compact(column.cast(pa.string())))
        if (periods := numbered_periods(table, column, name, options.freq)) is not None:
            return Times(periods, periods)
        if (counted := _from_integers(column, options.freq)) is not None:
            return counted
        if (plain := _cast(column, pa.timestamp("s"))) is not None:  # ISO 8601, and far faster.
            column = plain
        else:
            local, offsets, fractions = _from_text(table, column, options.day_first)
            if offsets is not None:
                zone = _zone(local, offsets, options.time_zone)
                return Times(local - offsets, local, True, zone, fractions)
            column = pa.chunked_array([local.astype("datetime64[s]")])
    zone, seconds = getattr(column.type, "tz", None), _seconds(column)
    fractions |= _cast(column, pa.timestamp("s", zone)) is None
    if zone:
        return Times(seconds, _seconds(pc.local_timestamp(column)), True, zone, fractions)
    instants = _in_utc(table, seconds, series, options.time_zone)
    return Times(instants, seconds, True, options.time_zone, fractions)


def _zone(local: np.ndarray, offsets: np.ndarray, given: str | None) -> str | None:
    """The zone that was given, if it has these offsets, or else the offset that all share."""
    if given:
        instants = pa.array(local - offsets, pa.timestamp("s", given))
        if np.array_equal(_seconds(pc.local_timestamp(instants)), local):
            return given
    hours, minutes = divmod(abs(int(offsets[0])) // 60, 60)
    return None if np.ptp(offsets) else f"{'-' if offsets[0] < 0 else '+'}{hours:02}:{minutes:02}"


def _spell_out_compact(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    probed = as_mask(pc.match_substring_regex(texts[:: 1 + len(texts) // _PROBED_CELLS], _COMPACT))
    if probed.mean() <= 0.5:
        return texts
    spelled = pc.replace_substring_regex(texts, _COMPACT, r"\1 \2:\3:\4")
    spelled = pc.replace_substring_regex(spelled, "::$", ":00")
    return pc.utf8_rtrim(spelled, ":")


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    try:
        column[:1].cast(kind)  # Arrow is slow to fail: it writes a message for every cell.
        return column.cast(kind)
    except pa.ArrowInvalid:
        return None


def _seconds(column: pa.ChunkedArray) -> np.ndarray:
    whole = column.cast(pa.timestamp("s", getattr(column.type, "tz", None)), safe=False)
    return whole.cast(pa.int64()).to_numpy()


def _in_utc(table: Table, local: np.ndarray, series: np.ndarray, zone: str | None) -> np.ndarray:
    if zone is None:
        return local
    newest_first = np.sign(np.diff(local)).sum() < 0
    second = pd.DataFrame({"series": series, "time": local}).duplicated(
        keep="last" if newest_first else "first"
    )
    readings = []
    # A time that ends its step, as "hour ending 02:00" does, is on the clock of the second before.
    for before in (0, 1):
        zoned = pd.DatetimeIndex((local - before).astype("datetime64[s]")).tz_localize(
            zone, ambiguous=~second.to_numpy(), nonexistent="NaT"
        )
        readings.append(zoned.tz_convert(None).to_numpy("datetime64[s]") + before)
        pairs = pd.DataFrame({"series": series, "time": readings[-1]})
        if not (zoned.hasnans or (second.any() and pairs.duplicated().any())):
            return readings[-1].astype(np.int64)
    for row in np.flatnonzero(np.isnat(readings[0])):
        raise table.error(row, f"the clocks of {zone} skip its time: check the option `time_zone`")
    return readings[0].astype(np.int64)


def _from_integers(column: pa.ChunkedArray, freq: str | None) -> Times | None:
    """Years, Unix times or counted steps. None for text, and for dates such as 20240131."""
    if (integers := _cast(column, pa.int64())) is None:
        return None
    numbers = integers.to_numpy()
    low, high = int(numbers.min()), int(numbers.max())
    if any(1500 * scale <= low and high < 2200 * scale for scale in (100, 10_000)):
        return None
    if low >= 1500 and high < 2200 and freq in (None, "A"):
        numbers = (numbers - 1970).astype("datetime64[Y]").astype("datetime64[s]").astype(np.int64)
        return Times(numbers, numbers)
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 * per_second <= low and high < 5 * 10**9 * per_second:
            seconds, rest = np.divmod(numbers, per_second)
            return Times(seconds, seconds, fractions=bool(rest.any()))
    return Times(numbers, numbers, dated=False)


def _from_text(
    table: Table, column: pa.ChunkedArray, day_first: bool | None
) -> tuple[np.ndarray, np.ndarray | None, bool]:
    """Local times, any offsets, and whether any has a fraction. Each part is parsed only once."""
    if (instants := _cast(column, pa.timestamp("s", "UTC"))) is not None:  # ISO 8601, far faster.
        walls = pc.binary_slice(column.cast(pa.binary()), 0, 19).cast(pa.string())
        if (walls := _cast(walls, pa.timestamp("s"))) is not None:
            return _seconds(walls), _seconds(walls) - _seconds(instants), False
    parts = pa.chunked_array([_split(chunk) for chunk in column.chunks]).flatten()

    def parse(part: int, read: Callable[[list[str], np.ndarray], Sequence]) -> np.ndarray:
        encoded = parts[part].unify_dictionaries().combine_chunks()
        codes = encoded.indices.fill_null(0).to_numpy()
        seconds = np.array(read(encoded.dictionary.to_pylist(), codes), float)[codes]
        for row in np.flatnonzero(np.isnan(seconds) | as_mask(encoded.is_null())):
            raise table.error(
                row,
                f"{str(column[int(row)])[:60]!r} is not a time, or not spelled like the others: "
                "write it as in 2024-01-31 or 2024-01-31 14:30, or delete the row",
            )
        return seconds.astype(np.int64)

    local = parse(0, lambda texts, codes: _dates(table, texts, codes, day_first))
    local += parse(1, lambda texts, codes: [_clock(text) for text in texts])

    def has(part: int, pattern: str) -> bool:
        found = (pc.match_substring_regex(each.dictionary, pattern) for each in parts[part].chunks)
        return any(as_mask(flags).any() for flags in found)

    offsets = parse(2, lambda texts, codes: list(map(_offset, texts))) if has(2, ".") else None
    return local, offsets, has(1, r"\d\D\d\d\D\d\d[.,]0*[1-9]")


def _split(texts: pa.Array) -> pa.StructArray:
    encoded = texts.dictionary_encode()
    parts = pc.extract_regex(encoded.dictionary, f"(?s){_PARTS}").flatten()
    fields = [part.dictionary_encode().take(encoded.indices) for part in parts]
    return pa.StructArray.from_arrays(fields, ["date", "clock", "offset"])


def _dates(
    table: Table, texts: list[str], codes: np.ndarray, day_first: bool | None
) -> list[int | None]:
    """By the one format that fits the most dates."""
    forms = [
        form
        for form in _FORMATS
        if day_first in (None, _DAY_FIRST.get(form, day_first))
        and any(_date(text, form) is not None for text in texts[:3])
    ]
    readings = [[_date(text, form) for text in texts] for form in forms]
    if not readings:
        return [None] * len(texts)
    best = min(readings, key=lambda dates: dates.count(None))
    form = forms[readings.index(best)]
    if day_first is None and None not in best and "%m" in form:
        year_first = [_date(text, "%y %m %d") for text in texts if form.endswith("%y")]
        if year_first and None not in year_first and _span(year_first) < _span(best):
            raise table.error(
                0,
                f"{texts[0]!r} may have the year first: write it with four digits, or set the "
                "reading option `day_first` if it comes last",
            )
    for other in readings:
        if None not in other and other != best:
            doubtful = next(place for place, date in enumerate(other) if date != best[place])
            raise table.error(
                np.argmax(codes == doubtful),
                f"{texts[doubtful]!r} may have the day or the month first, and no other date "
                "tells which: set the reading option `day_first` to true or false",
            )
    # Python reads 68 as 2068 and 69 as 1969, which would put a series' start after its end.
    if "%y" in form and None not in best and _span(best) > 90 * _YEAR:
        latest = int(np.argmax(np.array(best)))
        raise table.error(
            np.argmax(codes == latest),
            f"{texts[latest]!r} does not tell its century: write the years with four digits",
        )
    return best


def _span(dates: Sequence) -> int:
    return max(dates) - min(dates)


@lru_cache(maxsize=2**15)
def _respelled(text: str) -> str:
    text = text.lower()
    for pattern, replacement in _RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _date(text: str, form: str) -> int | None:
    # Python keeps only five formats compiled, so trying them all is slow.
    if (text := _respelled(text)).count(" ") != form.count(" "):
        return None
    try:
        return (datetime.strptime(text, form) - _EPOCH) // timedelta(seconds=1)
    except ValueError:
        return None


def _clock(text: str) -> int | None:
    hours, minutes, seconds = map(int, [*re.findall(r"\d+", text), 0, 0, 0][:3])
    if text.lower().endswith("m"):
        hours = hours % 12 + 12 * text.lower().endswith("pm")
    total = 3600 * hours + 60 * minutes + seconds
    return total if max(minutes, seconds) < 60 and total <= 86_400 else None


def _offset(text: str) -> int | None:
    hours, minutes = map(int, [*re.findall(r"\d\d", text), 0, 0][:2])
    return (3600 * hours + 60 * minutes) * (-1 if "-" in text else 1) if text else None
