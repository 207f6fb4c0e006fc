"""Forecasts of a user's series, dated as the calendars of pandas date them."""

import numpy as np
import pandas as pd
import pytest

from mixpick import MixpickError, forecast, read_series
from mixpick.forecasting import dated
from mixpick.models.forecaster import Forecaster


class LastValue(Forecaster):
    """The last value, plus the step, plus the decile."""

    context = 8

    def __init__(self):
        self.calls = []

    def predict(self, contexts, horizon, seed=None):
        self.calls.append((list(map(len, contexts)), seed))
        last = np.array([context[-1] for context in contexts])[:, None, None]
        return last + np.arange(1, 10)[:, None] / 10 + np.arange(horizon)


def assert_continues(times, written=None, **reading):
    table = pd.DataFrame({"ds": (times if written is None else written)[:30], "y": range(30)})
    found = forecast(table, len(times) - 30, LastValue(), reading=reading)["ds"]
    assert found.tolist() == list(times[30:])


def test_a_file_a_frame_and_read_series_give_the_same_rows(long_table, tmp_path):
    table = long_table({"b": [1, 2, 3, np.nan], "007": [5, 6]}, "2024-02-27")
    table.to_csv(path := tmp_path / "data.csv", index=False)
    expected = pd.DataFrame(
        {
            "unique_id": ["007", "007", "b", "b"],
            "ds": pd.to_datetime(["2024-02-29", "2024-03-01", "2024-03-01", "2024-03-02"]),
            **{f"0.{n}": np.array([6, 7, 3, 4]) + n / 10 for n in range(1, 10)},
        }
    )
    wide = table.pivot(index="ds", columns="unique_id", values="y")
    for data in (table, wide, path, str(path), read_series(str(path), {"freq": "D"})):
        pd.testing.assert_frame_equal(forecast(data, 2, LastValue()), expected, check_dtype=False)
    with pytest.raises(MixpickError, match="already read"):
        forecast(read_series(table), 2, LastValue(), reading={"freq": "D"})


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize(
    "alias",
    [
        *("10s", "15min", "h", "D", "3D", "B", "W-WED", "2W", "MS", "ME", "BME", "BMS"),
        *("QS", "QE-NOV", "BQE", "6MS", "YS", "YE-FEB"),
    ],
)
def test_dates_continue_the_calendar(alias, zone):
    assert_continues(pd.date_range("2024-03-08", periods=90, freq=alias, tz=zone))


def test_the_thirtieth_comes_back_after_february():
    assert_continues([pd.Timestamp("2020-09-30") + pd.DateOffset(months=n) for n in range(44)])


@pytest.mark.parametrize("alias", ["h", "D"])
def test_the_option_time_zone_dates_the_next_clock_change(alias):
    start = {"h": "2024-10-25", "D": "2024-09-20"}[alias]
    times = pd.date_range(start, periods=60, freq=alias, tz="Europe/Berlin")
    for written in (times.tz_localize(None), times.astype(str)):
        assert_continues(times, written, time_zone="Europe/Berlin")


def test_steps_that_followed_the_wall_clock_keep_to_it():
    assert_continues(pd.date_range("2024-03-29", periods=900, freq="6h").tz_localize("CET"))


def test_data_without_dates_get_step_numbers():
    assert_continues(range(10, 400, 10), freq="D")
    lists = pd.DataFrame({"target": [[1.0, 2, 3]], "freq": "h"})
    assert forecast(lists, 2, LastValue())["ds"].tolist() == [3, 4]


def test_batches_are_bounded_and_seeded_apart(long_table, monkeypatch):
    monkeypatch.setattr(dated, "_BATCH_POINTS", 20)
    model, table = LastValue(), long_table({name: [n] * 12 for n, name in enumerate("abc")})
    assert forecast(table, 2, model, seed=7)["0.5"].tolist() == [0.5, 1.5, 1.5, 2.5, 2.5, 3.5]
    assert model.calls == [([8, 8], 7), ([8], 8)]


def test_what_cannot_be_forecast_is_refused(long_table, tmp_path):
    model, table = LastValue(), long_table({"a": [1, 2], "b": [3, 4]})
    model.predict = lambda *_: np.array([1, np.inf])[:, None, None] * np.ones((2, 9, 1))
    with pytest.raises(MixpickError, match="the series 'b' is not finite"):
        forecast(table, 1, model)
    with pytest.raises(MixpickError, match=r"shape \(2, 9, 1\), and not \(2, 9, 2\)"):
        forecast(table, 2, model)
    with pytest.raises(MixpickError, match="horizon must be from 1"):
        forecast(table, 0, model)
    with pytest.raises(MixpickError, match="is not a model folder"):
        forecast(table, 1, tmp_path)
