"""Times that are a year and a number, as in 202213 or 2000.1: weeks, quarters or fiscal years."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.series.calendars import DAY
from mixpick.series.tables import Table, as_mask

_NUMBERED = r"(?i)^(?P<year>1[5-9]\d\d|2[01]\d\d)(?P<glue>\W?w*|\Ww+\W)(?P<number>\d\d?)$"
_DECIMAL = r"^(1[5-9]|2[01])\d\d(\.\d+)?$"


def _all_match(column: pa.ChunkedArray, pattern: str) -> bool:
    flags = (pc.match_substring_regex(cells, pattern) for cells in (column[:1], column))
    return all(as_mask(each).all() for each in flags)


def _any_match(column: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())


def with_last_zero(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Saved as a number, the 2024.10 that follows 2024.09 has become 2024.1."""
    is_cut = _all_match(column, r"^\d{4}\.\d\d?$") and _any_match(column, r"\.0[1-9]")
    return pc.utf8_rpad(column, 7, "0") if is_cut else column


def numbered_periods(
    table: Table, column: pa.ChunkedArray, name: str, freq: str | None
) -> np.ndarray | None:
    """The second since 1970 at which each begins. None for months, and for any other spelling."""
    if _all_match(column, _DECIMAL) and _any_match(column, r"\.(\d{3,}|75)$"):
        return _decimal_years(table, column)
    if not _all_match(column[:1], _NUMBERED):
        return None
    parts = pc.extract_regex(column, _NUMBERED)
    years, glues, texts = parts.flatten()
    if not (glue := str(glues[0]).lower()) and len(str(texts[0])) == 1:
        return None
    odd = np.flatnonzero(as_mask(parts.is_null()))
    year, number = (cells.fill_null("1").cast(pa.int64()).to_numpy() for cells in (years, texts))
    if np.ptp(year) and glue in ("-", "/") and np.array_equal(number, (year + 1) % 100):
        return (year - 1970).astype("datetime64[Y]").astype("datetime64[s]").astype(int)  # 2011/12
    unit = {"W": "week", "M": "month", "Q": "quarter", "2Q": "half"}.get(freq or "")
    unit = unit or next((each for each in ("week", "quarter", "month") if each in name), None)
    # One number above 12 may be a slip, or a year's total.
    like_weeks = len(np.unique(number[number > 12])) > 1 and (number.max() > 50 or not np.ptp(year))
    if "w" in glue or unit == "week" or (like_weeks and not unit):
        for row in odd:
            raise table.error(row, f"{str(column[int(row)])[:60]!r} is not a week like the others")
        return _weeks(table, year, number, is_iso="w" in glue) * DAY
    if len(odd) or unit == "month" or not number.min() or number.max() > 4:
        return None
    if unit:
        months = 12 * (year - 1970) + (number - 1) * (6 if unit == "half" else 3)
        return months.astype("datetime64[M]").astype("datetime64[s]").astype(int)
    is_run = len(number) > 5 and number.min() == 1 and len(set(number)) == number.max() > 1
    if np.ptp(year) and (is_run or len(str(texts[0])) == 1):
        raise table.error(
            0,
            f"{str(column[0])!r} may number quarters, half years or months: set the reading option "
            "`freq` to Q, 2Q or M",
        )
    return None


def _decimal_years(table: Table, column: pa.ChunkedArray) -> np.ndarray:
    """Months as R writes them, with 2000.25 for April."""
    months = 12 * (column.cast(pa.float64()).to_numpy() - 1970)
    # They mark either the start of each month or its middle.
    shift = round(2 * months[0]) % 2 / 2
    for row in np.flatnonzero(np.abs(months - shift - np.round(months - shift)) > 0.1):
        raise table.error(row, f"the decimal year {column[int(row)]} is no month: give its date")
    return np.round(months - shift).astype(int).astype("M8[M]").astype("M8[s]").astype(int)


def _weeks(table: Table, year: np.ndarray, week: np.ndarray, is_iso: bool) -> np.ndarray:
    """The first day of each, by the numbering whose years of 53 weeks are those of the data.

    Week 1 holds 4 January. ISO's begins on a Monday, and that of epidemiologists on a Sunday.
    """
    readings = []
    for weekday in ("Mon", "Sun"):
        fourths = (np.stack([year, year + 1]) - 1970).astype("datetime64[Y]").astype("M8[D]") + 3
        first, following = np.busday_offset(fourths, 0, "backward", weekmask=weekday).astype(int)
        days = first + 7 * (week - 1)
        wrong = (week < 1) | (days >= following)
        readings.append((wrong.sum(), 0 if is_iso else np.ptp(days), days, wrong))
    *_, days, wrong = min(readings, key=lambda reading: reading[:2])
    for row in np.flatnonzero(wrong):
        raise table.error(
            row,
            f"{year[row]} has no week {week[row]} in a numbering that fits the other rows, ISO's "
            "or the epidemiological one: give the date of each week",
        )
    return days
