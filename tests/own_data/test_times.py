"""Frequencies and grids, against the calendars of pandas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixpick.errors import MixpickError
from mixpick.series.reading import read_series

FREQUENCIES = {
    **{"10s": "10S", "15min": "15T", "90min": "90T", "h": "H", "6h": "6H", "D": "D", "3D": "3D"},
    **{"B": "B", "W-WED": "W", "2W": "2W", "4W": "4W", "MS": "M", "ME": "M", "BME": "M"},
    **{"QS": "Q", "QE-NOV": "Q", "6MS": "2Q", "YS": "A", "YE-JUN": "A"},
}


def counting(times):
    return pd.DataFrame({"when": times, "n": np.arange(len(times))})


def assert_counts(data, freq, count):
    assert data.freq == freq
    np.testing.assert_array_equal(data.series["n"], np.arange(count))


@settings(max_examples=100)
@given(
    alias=st.sampled_from(list(FREQUENCIES)),
    start=st.integers(0, 10_000),
    missing=st.sets(st.integers(1, 38), max_size=8),
)
def test_each_row_lands_on_its_step_despite_gaps(tmp_path_factory, alias, start, missing):
    times = pd.date_range(pd.Timestamp(start, unit="D"), periods=40, freq=alias)
    path = tmp_path_factory.mktemp("grid") / "data.csv"
    counting(times).drop(list(missing)).sample(frac=1, random_state=0).to_csv(path, index=False)
    data = read_series(path)
    assert data.freq == FREQUENCIES[alias]
    expected = [np.nan if step in missing else step for step in range(40)]
    np.testing.assert_array_equal(data.series["n"], expected)


SPELLINGS = {
    "D": [
        *("%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%y", "%Y/%m/%d", "%Y%m%d", "%d-%b-%y", "%d%b%Y"),
        *("%B %-d, %Y", "%a, %d %b %Y", "%A, %B %d, %Y", "%Y年%m月%d日", "%Y-%m-%dT00:00:00.000Z"),
    ],
    "h": [
        *("%m/%d/%Y %-I:%M %p", "%d.%m.%Y %H:%M", "%Y-%m-%d %H:%M:%S UTC"),
        *("%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"),
    ],
    "15min": ["%Y%m%d%H%M"],
    "10s": ["%Y%m%d%H%M%S"],
    "W-MON": ["%G-W%V"],
    "MS": ["%Y-%m", "%m/%Y", "%b %Y", "%Y %B", "%b-%y", "%YM%m", "%Y%m"],
    "YS": ["%Y"],
}


@pytest.mark.parametrize(("alias", "form"), [(a, f) for a in SPELLINGS for f in SPELLINGS[a]])
def test_spellings_of_dates(read, alias, form):
    times = pd.date_range("2023-12-01", periods=60 if "%y" not in form else 40, freq=alias)
    if alias == "h":
        times += pd.Timedelta(days=29)
    data = read(counting(times.strftime(form)).rename(columns={"when": "Date"}))
    assert_counts(data, FREQUENCIES.get(alias, "W"), len(times))
    np.testing.assert_array_equal(data.times["n"], times.as_unit("s").asi8)


@pytest.mark.parametrize("form", ["%YQ%q", "%Y-Q%q", "Q%q %Y"])
def test_quarters(read, form):
    assert_counts(
        read(counting(pd.period_range("2020Q3", periods=9, freq="Q").strftime(form))), "Q", 9
    )


def test_a_year_and_its_parts_in_columns_of_their_own(read):
    for freq, parts in {"D": ["month", "day"], "M": ["month"], "Q": ["quarter"]}.items():
        periods = pd.period_range("2023-12-30", periods=9, freq=freq)
        table = pd.DataFrame({part.title(): getattr(periods, part) for part in [*parts, "year"]})
        assert_counts(read(table.assign(n=range(9))), freq, 9)


def test_a_short_year_in_front_is_not_taken_for_a_day(read):
    with pytest.raises(MixpickError, match="row 2: '24-01-01' may have the year first"):
        read(counting(pd.date_range("2024-01-01", periods=366).strftime("%y-%m-%d")))


def test_short_years_on_both_sides_of_1969_are_refused(read):
    months = pd.date_range("1960-01-01", periods=480, freq="MS").strftime("%b-%y")
    with pytest.raises(MixpickError, match="row 109: 'Dec-68' does not tell its century"):
        read(counting(months))
    assert_counts(read(counting(months[108:])), "M", 372)


def test_one_bad_compact_time_does_not_turn_the_others_into_unix_times(read):
    with pytest.raises(MixpickError, match="row 4: '2024010199' is not a time"):
        read("ds,n\n2024010101,0\n2024010102,1\n2024010199,2\n")


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/London", "Europe/Berlin"])
def test_a_markets_close_in_utc_is_on_business_days(read, zone):
    closes = pd.date_range("2024-01-01 16:00", periods=200, freq="B", tz=zone)
    assert_counts(read(counting(closes.tz_convert("UTC"))), "B", 200)


def test_a_series_of_another_frequency_is_refused(read, long_table, caplog):
    weekly = long_table({"weekly": range(5)}, freq="W")
    table = pd.concat([long_table({"daily": range(30)}), weekly])
    with pytest.raises(MixpickError, match="'weekly' has a value only every 7 steps"):
        read(table)
    assert read(table, freq="D").freq == "D"
    assert "mostly gaps, such as 'weekly'" in caplog.text


def test_unix_times_and_a_clock_in_its_own_column(read):
    times = pd.date_range("2024-01-31", periods=30, freq="h")
    for unit in ("s", "ms"):
        assert_counts(read(counting(times.as_unit(unit).asi8), time_column="when"), "H", 30)
    assert_counts(read(counting(times.date).assign(Time=times.strftime("%H:%M"))), "H", 30)


def test_day_and_month_are_never_guessed(read):
    text = "Title\nds,n\n01/01/2024,0\n01/02/2024,1\n01/03/2024,2\n"
    with pytest.raises(MixpickError, match=r"data\.csv, row 4: '01/02/2024'.*`day_first`"):
        read(text)
    assert_counts(read(text, day_first=True), "M", 3)
    assert_counts(read(text, day_first=False), "D", 3)
    with pytest.raises(MixpickError, match="row 6: '01/13/2024' is not a time"):
        read(text + "01/13/2024,3\n", day_first=True)


@pytest.mark.parametrize("start", ["2024-03-30", "2024-10-26"])
@pytest.mark.parametrize("zone", ["Europe/London", "Europe/Berlin"])
@pytest.mark.parametrize("alias", ["h", "D", "B", "MS"])
def test_daylight_saving_leaves_no_gap_and_no_duplicate(read, tmp_path, start, zone, alias):
    first = pd.Timestamp(start) - pd.Timedelta(days=0 if alias == "h" else 9)
    times, freq = pd.date_range(first, periods=60, freq=alias, tz=zone), FREQUENCIES[alias]
    assert_counts(read(counting(times)), freq, 60)
    assert_counts(read(counting(times.tz_convert("UTC"))), freq, 60)
    for order in (1, -1):
        assert_counts(read(counting(times.tz_localize(None))[::order], time_zone=zone), freq, 60)
    counting(times).to_parquet(tmp_path / "data.parquet")
    assert_counts(read_series(tmp_path / "data.parquet"), freq, 60)


def test_the_hour_that_clocks_repeat_asks_for_the_zone(read):
    times = pd.date_range("2024-10-27", periods=6, freq="h", tz="Europe/Berlin")
    with pytest.raises(MixpickError, match=r"row 5: it has the same time as row 4.*`time_zone`"):
        read(counting(times.tz_localize(None)))


def test_steps_that_follow_the_wall_clock(read):
    times = pd.date_range("2024-03-29", periods=20, freq="6h").tz_localize("Europe/Berlin")
    assert_counts(read(counting(times)), "6H", 20)


def test_a_time_off_the_grid_is_refused_until_the_frequency_is_given(read):
    fridays = pd.date_range("2024-03-01", periods=9, freq="W-FRI").to_series()
    table = counting(fridays.replace(pd.Timestamp("2024-03-29"), pd.Timestamp("2024-03-28")))
    with pytest.raises(MixpickError, match=r"row 6: the usual step is W.*`freq`"):
        read(table)
    assert_counts(read(table, freq="W"), "W", 9)
    with pytest.raises(MixpickError, match="row 3: it has a time in the same M step as row 2"):
        read(table, freq="MS")


@pytest.mark.parametrize(("old", "new"), [("H", "h"), ("T", "min"), ("M", "ME"), ("Q", "QE")])
def test_counted_steps_need_a_frequency_in_either_spelling(read, old, new):
    text = "ds,n\n1,0\n2,1\n3,2\n"
    with pytest.raises(MixpickError, match=r"does not show its frequency.*`freq`"):
        read(text)
    with pytest.raises(MixpickError, match="unknown frequency 'hourly'"):
        read(text, freq="hourly")
    for alias in (old, new):
        assert_counts(read(text, freq=alias), old, 3)
