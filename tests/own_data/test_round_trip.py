"""Random series, written by pandas in each layout and spelling, read back equal or are refused."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mixpick import MixpickError, read_series

DAYS = ["%Y-%m-%d", "%d.%m.%Y", "%-m/%-d/%y", "%Y%m%d", "%d %b %Y", "%B %d, %Y"]
CLOCKS = [" %H:%M", "T%H:%M:%S", " %-I:%M %p", " %H.%M.%S", " %H:%M:%SZ", " %H:%M+00:00"]
TIMES = [day + clock for day in DAYS[:3] for clock in CLOCKS]
# For each alias: its name, the spellings of one column, and the parts that may be columns.
CALENDARS = {
    "15min": ("15T", [*TIMES, "%Y%m%d%H%M", "%s"], ["year", "month", "day", "hour", "minute"]),
    "h": ("H", [*TIMES, "%Y%m%d%H", "%Y-%m-%d %-I %p"], ["year", "month", "day", "hour"]),
    "bh": ("H", TIMES, ["year", "month", "day", "hour"]),
    "D": ("D", DAYS, ["year", "month", "day"]),
    "B": ("B", DAYS, ["year", "doy"]),
    "W-MON": ("W", [*DAYS, "%G-W%V", "%G%V"], ["year", "week"]),
    "SMS": ("SM", DAYS, ["year", "month", "day"]),
    "MS": ("M", [*DAYS, "%Y-%m", "%b-%y", "%Y%m", "decimal"], ["year", "month"]),
    "ME": ("M", DAYS, ["year", "month"]),
    "QS": ("Q", [*DAYS, "%YQ%q", "%Y.%q"], ["year", "quarter"]),
    "YS": ("A", ["%Y", "%Y-%m-%d", "fiscal"], ["year"]),
}
NUMBERS = [
    *("{:.2f}".format, "{:,.2f}".format, "{:.8e}".format),
    *(
        lambda value, marks=marks: f"{value:,.2f}".translate(str.maketrans(",.", marks))
        for marks in (".,", " ,", "'.")
    ),
]
BLANKS = ["", "NA", "N/A", "#N/A", "NaN", "null", "None", "-", ".", "..", "?", ":", "***"]
NAMES = [["north", "süd", "St. Ives, UK"], ["101", "102", "103"], ["V1", "V2", "V3"], ["a"]]
MONTHS = pd.date_range("2024", periods=12, freq="MS").strftime("%b").tolist()


def pick(random, choices):
    return choices[random.integers(len(choices))]


def spelled(times, form):
    if form == "%s":
        return times.as_unit("s").asi8.astype(str)
    if form == "decimal":
        return (times.year + (times.month - 1) / 12).map("{:.3f}".format)
    if form == "fiscal":
        return times.year.map(lambda year: f"{year}/{(year + 1) % 100:02}")
    return (times.to_period("Q") if "%q" in form else times).strftime(form)


def wide(cells, times, parts):
    return cells.set_axis(times.rename("Date")).reset_index()


def long(cells, times, parts):
    return wide(cells, times, parts).melt("Date", var_name="unique_id", value_name="y")


def in_parts(cells, times, parts):
    if "week" in parts:
        return cells.join(cells.index.isocalendar()[parts])
    columns = {part: getattr(cells.index, part.replace("doy", "dayofyear")) for part in parts}
    return cells.assign(**columns)


def date_and_clock(cells, times, parts):
    return wide(cells, cells.index.strftime("%Y-%m-%d"), parts).assign(
        Time=cells.index.strftime("%H:%M")
    )


def row_for_each_series(cells, times, parts):
    return cells.set_axis(times).T.rename_axis("name").reset_index()


def two_header_rows(cells, times, parts):
    rows = [["Ticker", *cells], ["Date", *[""] * cells.shape[1]], *wide(cells, times, parts).values]
    return pd.DataFrame(rows, columns=["Price", *["Close"] * cells.shape[1]])


def parts_across(cells, times, parts):
    """Years by months or quarters, and days by times of day."""
    forms = {"month": ("%Y", "%b"), "quarter": ("%Y", "Q%q")}.get(parts[-1], ("%Y-%m-%d", "%H:%M"))
    row, label = (np.tile(spelled(cells.index, form), cells.shape[1]) for form in forms)
    key = "year" if forms[0] == "%Y" else "date"
    table = long(cells, times, parts).assign(**{key: row}, label=label)
    table = table.pivot(index=["unique_id", key], columns="label", values="y")
    order = sorted(set(label), key=MONTHS.index if "Jan" in label else None)
    return table[order].fillna("").reset_index()


def years_across(cells, times, parts):
    part, form = ("month", "%b") if parts[-1] == "month" else ("quarter", "Q%q")
    row, year = (np.tile(spelled(cells.index, each), cells.shape[1]) for each in (form, "%Y"))
    table = long(cells, times, parts).assign(**{part: row}, year=year)
    return (
        table.pivot(index=["unique_id", part], columns="year", values="y").fillna("").reset_index()
    )


LAYOUTS = [wide, long, in_parts, date_and_clock, row_for_each_series, two_header_rows]
LAYOUTS += [parts_across, years_across]
ALIASES = {parts_across: ["15min", "h", "MS", "QS"], years_across: ["MS", "QS"]}
PACKERS = [gzip.compress, bz2.compress, lzma.compress, lambda text: pa.compress(text, "zstd", True)]


def saved(table, random):
    kind = pick(random, ["csv", "csv", "packed", "zip", "xlsx", "parquet", "arrow"])
    file = io.BytesIO()
    if kind == "xlsx":
        table.to_excel(file, index=False, startrow=pick(random, [0, 2]))
    elif kind in ("parquet", "arrow") and "Price" not in table:
        (table.to_parquet if kind == "parquet" else table.to_feather)(file)
    else:
        text = table.to_csv(index=False, sep=pick(random, ",;\t|"), quoting=pick(random, [0, 1]))
        text = pick(random, ["", "Report of 2024\n\n"]) + text + pick(random, ["", "\nSource: us"])
        content = text.encode(pick(random, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
        if kind != "zip":
            return pick(random, PACKERS)(content) if kind == "packed" else content
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("data.csv", content)
    return file.getvalue()


def random_series(random, alias):
    start = pd.Timestamp("1975") + pd.Timedelta(days=random.integers(4000))
    index = pd.date_range(start, periods=random.integers(30, 60), freq=alias)
    names = pick(random, NAMES)
    values = random.normal(pick(random, [0, 2000]), 500, (len(index), len(names))).round(2)
    values[random.random(values.shape) < 0.1] = np.nan
    values[: pick(random, [0, 0, 12]), 0] = np.nan
    return pd.DataFrame(values, index, names)


def assert_same(data, frame, freq, prefix=""):
    assert data.freq == freq
    assert [name.removeprefix(prefix) for name in data.series] == sorted(frame)
    for values, name in zip(data.series.values(), sorted(frame), strict=True):
        column = frame[name]
        expected = column[column.first_valid_index() : column.last_valid_index()]
        np.testing.assert_array_equal(values, expected)
    for key, name in zip(data.series if data.times else (), sorted(frame), strict=False):
        times = pd.DatetimeIndex(data.times[key].astype("M8[s]")), frame[name].dropna().index
        # Without its day, a month is dated by its first.
        found, written = (each.to_period("M") if freq == "M" else each for each in times)
        assert found.tolist() == written.tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tables(tmp_path, layout):
    aliases = ALIASES.get(layout, list(CALENDARS))
    refusals, rounds = [], 60
    for seed in range(rounds):
        random = np.random.default_rng([seed, LAYOUTS.index(layout)])
        alias = aliases[seed % len(aliases)]
        freq, spellings, parts = CALENDARS[alias]
        frame, blank = random_series(random, alias), pick(random, BLANKS)
        cells = frame.map(pick(random, NUMBERS), na_action="ignore").fillna(blank)
        table = layout(cells, pd.Index(spelled(frame.index, pick(random, spellings))), parts)
        if layout is not two_header_rows and random.random() < 0.3:
            table = table.sample(frac=1, random_state=seed).reset_index(drop=True)
        (tmp_path / "data").write_bytes(saved(table, random))
        try:
            data = read_series(tmp_path / "data")
        except MixpickError as error:
            refusals.append(f"{seed}: {error}")
            continue
        if layout is two_header_rows and frame.shape[1] == 1:
            frame.columns = list(data.series)  # Either row tells one series apart.
        assert_same(data, frame, freq, "Close/")
        assert data.times
    assert all("`" in refusal for refusal in refusals), refusals
    assert len(refusals) < rounds / 4, refusals


@pytest.mark.parametrize("seed", range(10))
def test_lists_and_numbered_steps(tmp_path, seed):
    frame, path = random_series(np.random.default_rng(seed), "D"), tmp_path / "data"
    frame = frame.add_prefix("s")
    lists = {"item_id": list(frame), "target": frame.T.to_numpy().tolist(), "freq": "D"}
    pd.DataFrame(lists).to_parquet(path)
    assert_same(read_series(path), frame, "D")
    rows = (f"{name}:{','.join(map(str, frame[name])).replace('nan', '?')}" for name in frame)
    path.write_text("\n".join(["@attribute name string", "@frequency daily", "@data", *rows]))
    assert_same(read_series(path), frame, "D")
    frame.T.set_axis([f"V{n + 2}" for n in range(len(frame))], axis=1).to_csv(
        path, index_label="V1"
    )
    assert_same(read_series(path), frame, "step")
