"""The series in a user's file: long or wide CSV and Parquet, or GluonTS's Arrow."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixpick.errors import MixpickError
from mixpick.files import PathLike
from mixpick.logs import logger
from mixpick.series.calendars import Calendar
from mixpick.series.formats import read_frame, read_table
from mixpick.series.frequency import parse_frequency
from mixpick.series.grid import calendar_of, lay_on_grid
from mixpick.series.layout import find_layout
from mixpick.series.numbers import TOO_LARGE, as_float32, is_numeric, read_numbers
from mixpick.series.settings import MOST_POINTS, ReadingOptions
from mixpick.series.tables import LISTS, Table, as_mask, count_cells
from mixpick.series.times import read_times


@dataclass(frozen=True)
class OwnData:
    freq: str
    """In GIFT-Eval's spelling, such as `15T`, `H`, `B` or `M`."""
    series: dict[str, np.ndarray]
    """By name, in sorted order: float32 on the regular grid from the first value to the last, with
    NaN for gaps."""
    times: dict[str, np.ndarray] = field(default_factory=dict)
    """Where a table has dates: for each series, the second since 1970 of each value that is not
    NaN."""
    calendar: Calendar | None = None
    ends: dict[str, int] = field(default_factory=dict)
    """The time of each series' last value, as `calendar` counts it."""

    def future(self, horizon: int) -> pd.Index:
        """The `horizon` times after each series' last value, one series after the other."""
        calendar = self.calendar or Calendar(parse_frequency(self.freq), stride=1)
        ends = [self.ends.get(name, len(values) - 1) for name, values in self.series.items()]
        return calendar.after(np.array(ends), horizon)

    def summary(self) -> str:
        """Enough for the user to see whether the file was read as they mean it."""
        points = sum(map(len, self.series.values()))
        gaps = sum(int(np.isnan(values).sum()) for values in self.series.values())
        text = f"{len(self.series):,} series of frequency {self.freq}"
        if ends := [each[end] for each in self.times.values() for end in (0, -1) if len(each)]:
            first, last = np.array([min(ends), max(ends)], "datetime64[s]").astype("datetime64[D]")
            text += f" from {first} to {last}"
        return f"{text}, with {points - gaps:,} values and {gaps:,} missing"


def read_series(
    data: PathLike | pd.DataFrame, options: Mapping[str, Any] | ReadingOptions | None = None
) -> OwnData:
    """Read the series of a file or a DataFrame, in any layout that docs/own-data.md lists.

    `options` settle what the data leave open, as in `{"day_first": True}`. The result has `freq`,
    the values by name in `series`, and a `summary()`. Data that are ambiguous or malformed raise a
    `MixpickError` that names the row and the remedy.
    """
    options = ReadingOptions.parse(options or {})
    if isinstance(data, pd.DataFrame):
        return _read(read_frame(data), options)
    return _read(read_table(Path(data).expanduser()), options)


def _read(table: Table, options: ReadingOptions) -> OwnData:
    path = table.path
    target = table.find("target")
    if target is not None and isinstance(table.columns[target].type, LISTS):
        data = _from_lists(table, table.columns[target], options)
    else:
        data = _from_rows(table, options)
    empty = [name for name, values in data.series.items() if not len(values)]
    if len(empty) == len(data.series):
        raise MixpickError(f"{path} holds no value")
    if empty:
        logger.warning("%s: %d series hold no value, such as %r", path, len(empty), empty[0])
    if coarser := [name for name, values in data.series.items() if _is_coarser(values)]:
        logger.warning(
            "%s is read at the frequency %s, at which %d series are mostly gaps, such as %r",
            *(path, data.freq, len(coarser), coarser[0]),
        )
    series = {name: data.series[name] for name in sorted(data.series.keys() - set(empty))}
    data = replace(data, series=series)
    logger.info("%s: %s", path, data.summary())
    return data


def _is_coarser(values: np.ndarray) -> bool:
    """Whether it looks like a series of another frequency, or one whose dates were misread."""
    gaps = np.diff(np.flatnonzero(~np.isnan(values)))
    return len(gaps) > 1 and (gaps.min() > 1 or gaps.mean() > 10)


def _require_points(table: Table, points: int) -> None:
    if points > MOST_POINTS:
        raise MixpickError(
            f"{table.path} has {points:,} points, and the limit is {MOST_POINTS:,}: "
            "keep fewer series"
        )


def _from_rows(table: Table, options: ReadingOptions) -> OwnData:
    layout = find_layout(table, options)
    _require_points(table, len(table.rows) * len(layout.values))
    names, codes = _names(table, layout.ids)
    times = read_times(table, layout.times, codes, options)
    columns = read_numbers(table, layout.values, options.decimal)
    labels = [table.names[place] for place in layout.values]
    order = _order(codes, times.instants)
    table = replace(table, columns=[], rows=table.rows[order])
    codes, times = (
        codes[order],
        times._replace(instants=times.instants[order], local=times.local[order]),
    )
    frequency, steps, on_wall = grid = lay_on_grid(table, times, codes, options.freq)
    edges = np.searchsorted(codes, np.arange(len(names) + 1))
    points = int((steps[edges[1:] - 1] - steps[edges[:-1]] + 1).sum()) * len(columns)
    if points > MOST_POINTS:
        raise table.error(
            np.argmax(np.diff(steps, prepend=steps[0]) * (np.diff(codes, prepend=-1) == 0)),
            f"the longest gap ends here. With their gaps, the series have {points:,} steps of "
            f"{frequency}, and the limit is {MOST_POINTS:,}",
        )
    data = OwnData(str(frequency), {}, calendar=calendar_of(times, grid, codes))
    for label, column in zip(labels, columns, strict=True):
        values = column[order]
        for name, (start, stop) in zip(names, pairwise(edges.tolist()), strict=True):
            key = f"{name}/{label}" if name and len(labels) > 1 else name or label
            rows = start + np.flatnonzero(~np.isnan(values[start:stop]))
            places = steps[rows] - steps[rows[:1]]
            data.series[key] = np.full(places[-1] + 1 if len(rows) else 0, np.nan, np.float32)
            data.series[key][places] = values[rows]
            if len(rows):
                data.ends[key] = int((times.local if on_wall else times.instants)[rows[-1]])
            if times.dated:
                data.times[key] = times.instants[rows]
    return data


def _order(codes: np.ndarray, instants: np.ndarray) -> np.ndarray:
    """By series and then by time. Arrow's sort is stable, and faster than NumPy's."""
    keys = pa.table({"series": codes, "time": instants})
    return pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]).to_numpy()


def _names(table: Table, places: Sequence[int]) -> tuple[list[str], np.ndarray]:
    """The names of the series, and each row's place among them."""
    if not places:
        return [""], np.zeros(len(table.rows), np.int32)
    joined = table.joined(places, "/")
    for row in np.flatnonzero(as_mask(joined.is_null())):
        columns = " or ".join(repr(table.names[place]) for place in places)
        raise table.error(row, f"it names no series in {columns}: fill it in, or delete the row")
    encoded = joined.dictionary_encode().combine_chunks()
    spelled = [unicodedata.normalize("NFC", name) for name in encoded.dictionary.to_pylist()]
    names, places_of_spelling = np.unique(np.array(spelled, object), return_inverse=True)
    if len(set(map(str.casefold, names))) < len(names):
        logger.warning("%s: names that differ only in letter case are separate series", table.path)
    return names.tolist(), places_of_spelling.astype(np.int32)[encoded.indices.to_numpy()]


def _from_lists(table: Table, targets: pa.ChunkedArray, options: ReadingOptions) -> OwnData:
    """GluonTS's layout: each row holds a whole series, with one or more variates."""
    item, shape = table.find("item_id"), table.find("target._np_shape")
    data = OwnData(options.freq or _stored_frequency(table), {})
    _require_points(table, count_cells(targets))
    for row, target in enumerate(targets):
        name = str(row if item is None else table.columns[item][row])
        variates = list(_variates(table, row, target))
        if shape is not None and len(sizes := table.columns[shape][row].as_py()) == 2:
            variates = list(variates[0].reshape(sizes))
        for number, values in enumerate(variates):
            key = name if len(variates) == 1 else f"{name}_dim{number}"
            if key in data.series:
                raise table.error(row, f"an earlier row has the same 'item_id', {name!r}")
            known = np.flatnonzero(~np.isnan(values))
            data.series[key] = values[known[0] : known[-1] + 1] if len(known) else values[:0]
    return data


def _variates(table: Table, row: int, target: pa.Scalar) -> Iterator[np.ndarray]:
    if not target.is_valid:
        raise table.error(row, "it has no 'target'")
    if isinstance(target.values.type, LISTS):
        for variate in target.values:
            yield from _variates(table, row, variate)
        return
    if not is_numeric(target.values.type):
        raise table.error(row, f"'target' holds {target.values.type}, and not numbers")
    if np.isinf(values := as_float32(target.values)).any():
        raise table.error(row, f"a value in 'target' {TOO_LARGE}")
    yield values


def _stored_frequency(table: Table) -> str:
    if (place := table.find("freq")) is None:
        raise MixpickError(f"{table.path} has no column 'freq': set the reading option `freq`")
    try:
        found = {str(parse_frequency(str(alias))) for alias in table.columns[place].unique()}
    except MixpickError as error:
        raise MixpickError(f"{table.path}, column 'freq': {error}") from None
    if len(found) > 1:
        raise MixpickError(f"{table.path} mixes the frequencies {', '.join(sorted(found))}")
    return found.pop()
