"""The series in a user's file or DataFrame."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mixpick.errors import MixpickError
from mixpick.files import PathLike
from mixpick.logs import logger, reading_logger
from mixpick.series.across import WHOLE_TIMES, find_across, melted, row_names
from mixpick.series.calendars import Calendar
from mixpick.series.formats import read_table
from mixpick.series.frequency import STEP, parse_frequency
from mixpick.series.grid import lay_on_grid
from mixpick.series.headers import Labels
from mixpick.series.layout import find_layout, require_remarks
from mixpick.series.lists import listed_series, stored_frequency
from mixpick.series.missing import refuse_codes, without_codes
from mixpick.series.numbers import read_numbers
from mixpick.series.pieces import split_by_series
from mixpick.series.settings import MOST_POINTS, ReadingOptions
from mixpick.series.tables import LISTS, Table, as_mask, count_cells, listed
from mixpick.series.times import Times, read_times


@dataclass(frozen=True)
class OwnData:
    """The series of a file or a DataFrame. `read_series` returns it."""

    freq: str
    """In GIFT-Eval's spelling, such as `15T`, `H`, `B` or `M`; `SM` for half months; `step` where
    none is known."""
    series: dict[str, np.ndarray]
    """By name, in sorted order: float64 on the regular grid from the first value to the last, with
    NaN for gaps. Outside opening hours the grid has no steps."""
    times: dict[str, np.ndarray] = field(default_factory=dict)
    """Where a table has dates: for each series, the second since 1970 of each value that is not
    NaN."""
    calendar: Calendar | None = None
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The times of each series' first and last value, as `calendar` counts them."""
    left_out: list[str] = field(default_factory=list)
    """In words, all that the file holds besides."""

    @property
    def open_steps(self) -> tuple[int, int] | None:
        """With opening hours: the steps of a usual day, and of a week."""
        return self.calendar.open_steps() if self.calendar else None

    def future(self, horizon: int) -> pd.Index:
        """The `horizon` times after each series' last value, one series after the other."""
        return self._times(self.series, np.arange(1, horizon + 1))

    def newest_times(self, name: str, count: int) -> pd.Index:
        """The times of a series' last `count` steps."""
        return self._times([name], np.arange(1 - count, 1))

    def _times(self, names: Iterable[str], ahead: np.ndarray) -> pd.Index:
        calendar = self.calendar or Calendar(parse_frequency(self.freq), stride=1)
        ends = [self.spans.get(name, (0, len(self.series[name]) - 1))[1] for name in names]
        return calendar.after(np.array(ends), ahead)

    def summary(self) -> str:
        """Enough for the user to see whether the file was read as they mean it."""
        points = sum(map(len, self.series.values()))
        gaps = sum(int(np.isnan(values).sum()) for values in self.series.values())
        text = f"{len(self.series):,} series of frequency {self.freq}"
        if steps := self.open_steps:
            text += " in opening hours ({} steps a day, {} a week)".format(*steps)
        if self.calendar and not self.calendar.stride:
            ends = np.array(list(self.spans.values()))
            first, last = self.calendar.dated(np.array([ends.min(), ends.max()]))
            text += f" from {first.date()} to {last.date()}"
        text += f", with {points - gaps:,} values and {gaps:,} missing"
        return text + f"; left out: {'; '.join(self.left_out)}" * bool(self.left_out)


def read_series(
    data: PathLike | pd.DataFrame | pd.Series,
    options: Mapping[str, Any] | ReadingOptions | None = None,
) -> OwnData:
    """Read the series of a file or a DataFrame, in any layout that docs/own-data.md lists.

    `options` resolve ambiguities in the data, as in `{"day_first": True}`. The result has `freq`,
    the values by name in `series`, and a `summary()`, which is also shown, through the logger
    `mixpick.reading`. Data that are ambiguous or malformed raise a `MixpickError` that names
    the row and the remedy.
    """
    options = ReadingOptions.parse(options or {})
    data = data.to_frame(data.name or "value") if isinstance(data, pd.Series) else data
    if not isinstance(data, pd.DataFrame | str | os.PathLike):
        raise MixpickError(
            f"expected a file or a DataFrame, got {type(data).__name__}. To forecast plain arrays, "
            "use the `predict` of what `load_forecaster` returns"
        )
    source = data if isinstance(data, pd.DataFrame) else Path(data).expanduser()
    own = _in_pieces(source, options) if isinstance(source, Path) else None
    own = own or _from_table(read_table(source, options.sheet), options)
    path = source if isinstance(source, Path) else Path("the DataFrame")
    series = {name: own.series[name] for name in sorted(own.series) if len(own.series[name])}
    if not series:
        raise MixpickError(f"{path} holds no value")
    if empty := [name for name in own.series if name not in series]:
        own.left_out.append(listed("empty series", empty))
    if "none" not in (options.missing or ()):
        refuse_codes(path, series, options.missing or ())
    coarser = {name: values for name, values in series.items() if _is_coarser(values)}
    if own.times and not options.freq:
        _require_one_frequency(path, own.freq, coarser)
    if len(set(map(str.casefold, series))) < len(series):
        logger.warning("%s: names that differ only in letter case are separate series", path)
    own = replace(own, series=series)
    # Where no logging is set up, as in a plain script, Python shows only warnings.
    level = logging.WARNING if own.left_out or not reading_logger.hasHandlers() else logging.INFO
    reading_logger.log(level, "%s: %s", path, own.summary())
    if coarser:
        logger.warning(
            "%s is read at the frequency %s, at which %d series are mostly gaps, such as %r",
            *(path, own.freq, len(coarser), next(iter(coarser))),
        )
    return own


def _from_table(table: Table, options: ReadingOptions) -> OwnData:
    target = table.find("target")
    if target is not None and isinstance(table.columns[target].type, LISTS):
        _require_points(table, count_cells(table.columns[target]))
        own = _from_lists(table, options)
    elif (labels := find_across(table, options)) and labels.kind in WHOLE_TIMES:
        own = _from_columns(table, labels, options)
    elif labels:
        long = melted(table, labels, options)
        own = _from_rows(
            long, options.model_copy(update={"time_column": None}), [len(long.names) - 1]
        )
    else:
        own = _from_rows(table, options)
    return replace(own, left_out=table.left_out)


def _in_pieces(path: Path, options: ReadingOptions) -> OwnData | None:
    """None unless every piece is understood in the same way. The whole table then decides."""
    whole, points = None, 0
    try:
        for table in split_by_series(path, options):
            piece = _from_table(table, options)
            whole = whole or replace(piece, series={}, times={}, spans={})
            calendars: list[Any] = [piece.calendar, whole.calendar]
            same = all(map(np.array_equal, *calendars))
            same &= piece.left_out == whole.left_out and whole.series.keys().isdisjoint(
                piece.series
            )
            if not same or (points := points + sum(map(len, piece.series.values()))) > MOST_POINTS:
                return None
            whole.series.update(piece.series)
            whole.spans.update(piece.spans)
            # Most series have the same dates, which would take as much memory as their values.
            distinct: dict[bytes, np.ndarray] = {}
            for name, times in piece.times.items():
                key = times.tobytes()
                whole.times[name] = distinct.setdefault(key, np.frombuffer(key, times.dtype))
    except (ValueError, OSError, pa.ArrowException):
        return None
    return whole


def _require_one_frequency(path: Path, freq: str, coarser: Mapping[str, np.ndarray]) -> None:
    """A weekly total among daily series would be forecast for every day."""
    for name, values in coarser.items():
        steps = np.diff(np.flatnonzero(~np.isnan(values)))
        # Months differ in length. The gaps of intermittent demand differ far more.
        if len(steps) >= 4 and steps.max() <= 1.2 * steps.min():
            raise MixpickError(
                f"{path} has the frequency {freq}, but {name!r} has a value only every "
                f"{np.median(steps):.0f} steps. Put such series in a file of their own, or set the "
                f"reading option `freq` to {freq} to read the steps between as missing"
            )


def _is_coarser(values: np.ndarray) -> bool:
    """Whether it looks like a series of another frequency, or one whose dates were misread."""
    if 2 * np.count_nonzero(np.isnan(values)) < len(values) - 1:
        return False
    gaps = np.diff(np.flatnonzero(~np.isnan(values)))
    return len(gaps) > 1 and (gaps.min() > 1 or gaps.mean() > 10)


def _require_points(table: Table, points: int) -> None:
    if points > MOST_POINTS:
        raise MixpickError(
            f"{table.path} has {points:,} points, and the limit is {MOST_POINTS:,}: "
            "keep fewer series"
        )


def _from_rows(table: Table, options: ReadingOptions, values: Sequence[int] = ()) -> OwnData:
    """A long or a wide table: each row is one time."""
    layout = find_layout(table, options, values)
    _require_points(table, len(table.rows) * len(layout.values))
    names, codes = _names(table, layout.ids)
    times = read_times(table, layout.times, layout.time_name, codes, options)
    require_remarks(table, layout.remarks, times.instants)
    labels = [table.names[place] for place in layout.values]
    columns = dict(zip(labels, read_numbers(table, layout.values, options), strict=True))
    table.columns.clear()  # The text takes more memory than all that follows.
    return _on_grid(table, times, names, codes, columns, options.freq)


def _from_columns(table: Table, labels: Labels, options: ReadingOptions) -> OwnData:
    """Each row is a series, and each labelled column one time."""
    _require_points(table, len(table.rows) * len(labels.texts))
    names = row_names(table, labels, options)
    values = np.stack(read_numbers(table, list(labels.texts), options), axis=1)
    codes = np.zeros(len(labels.texts), np.int32)
    header = replace(table, columns=[], rows=codes + table.rows[0] - 1)
    freq = options.freq
    if labels.kind == "step":
        steps = np.array(list(labels.texts.values()), np.int64)
        times, freq = Times(steps, steps, dated=False), freq or STEP
    else:
        texts = pa.chunked_array([list(labels.texts.values())])
        times = read_times(header, texts, labels.kind, codes, options)
    return _on_grid(header, times, [""], codes, dict(zip(names, values, strict=True)), freq)


def _on_grid(
    table: Table,
    times: Times,
    names: Sequence[str],
    codes: np.ndarray,
    columns: Mapping[str, np.ndarray],
    freq: str | None,
) -> OwnData:
    """`codes` has each row's place in `names`. Each name has a series in each of the `columns`."""
    order = _order(codes, times.instants)
    table, codes = replace(table, rows=table.rows[order]), codes[order]
    instants = times.instants[order]
    local = instants if times.local is times.instants else times.local[order]
    times = times._replace(instants=instants, local=local)
    calendar, steps = lay_on_grid(table, times, codes, _any_value(columns.values())[order], freq)
    edges = np.searchsorted(codes, np.arange(len(names) + 1))
    points = int((steps[edges[1:] - 1] - steps[edges[:-1]] + 1).sum()) * len(columns)
    if points > MOST_POINTS:
        raise table.error(
            np.argmax(np.diff(steps, prepend=steps[0]) * (np.diff(codes, prepend=-1) == 0)),
            f"the longest gap ends here. With their gaps, the series have {points:,} steps of "
            f"{calendar.frequency}, and the limit is {MOST_POINTS:,}",
        )
    data = OwnData(str(calendar.frequency), {}, calendar=calendar)
    clock = times.local if calendar.on_wall else times.instants
    for label, column in columns.items():
        values = column[order]
        for name, (start, stop) in zip(names, pairwise(edges.tolist()), strict=True):
            key = f"{name}/{label}" if name and len(columns) > 1 else name or label
            rows = start + np.flatnonzero(~np.isnan(values[start:stop]))
            places = steps[rows] - steps[rows[:1]]
            data.series[key] = np.full(places[-1] + 1 if len(rows) else 0, np.nan)
            data.series[key][places] = values[rows]
            if len(rows):
                data.spans[key] = int(clock[rows[0]]), int(clock[rows[-1]])
            if len(rows) and times.dated:
                whole = len(rows) == stop - start  # A wide table's series then share their times.
                data.times[key] = times.instants[slice(start, stop) if whole else rows]
    return data


def _any_value(columns: Iterable[np.ndarray]) -> np.ndarray:
    found: Any = False
    for values in columns:
        found = found | ~np.isnan(values)
    return found


def _order(codes: np.ndarray, instants: np.ndarray) -> np.ndarray | slice:
    """By series and then by time."""
    steps = np.diff(codes)
    if ((steps > 0) | ((steps == 0) & (instants[1:] > instants[:-1]))).all():
        return slice(None)
    ranks, distinct = pd.factorize(instants, sort=True)
    keys = codes * np.int64(len(distinct)) + ranks
    order = keys.argsort()
    # Only duplicates, whose rows a message then names, need the far slower stable sort.
    return order if np.diff(keys[order]).all() else keys.argsort(kind="stable")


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
    return names.tolist(), places_of_spelling.astype(np.int32)[encoded.indices.to_numpy()]


def _from_lists(table: Table, options: ReadingOptions) -> OwnData:
    """Each row holds a whole series, with one or more variates."""
    frequency = parse_frequency(options.freq or stored_frequency(table))
    series, places = {}, {}
    for row, name, values in listed_series(table, options):
        if name in series:
            raise table.error(row, f"an earlier row has the same 'item_id', {name!r}")
        known = np.flatnonzero(~np.isnan(values := without_codes(values, options.missing)))
        series[name] = values[known[0] : known[-1] + 1] if len(known) else values[:0]
        if len(known):
            places[name] = row, known[0], known[-1]
    rows, spans = np.split(np.array(list(places.values()), int).reshape(-1, 3), [1], axis=1)
    calendar = Calendar(frequency, stride=1)
    if (start := table.find("start")) is not None:
        each_its_own = np.arange(len(table.rows))
        with suppress(MixpickError, pa.ArrowException):  # The values are as good without dates.
            times = read_times(table, table.columns[start], "start", each_its_own, options)
            if times.dated and frequency.unit != STEP:
                calendar = Calendar.starting(frequency, times.local, times.zone)
                clock = times.local if calendar.on_wall else times.instants
                spans = calendar.advance(clock[rows], spans)
        table.left_out.extend([listed("column", ["start"])] if calendar.stride else [])
    ends = {name: (first, last) for name, (first, last) in zip(places, spans.tolist(), strict=True)}
    return OwnData(str(frequency), series, calendar=calendar, spans=ends)
