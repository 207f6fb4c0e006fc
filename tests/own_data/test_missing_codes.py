"""Codes for a missing value stop the reading, and real data do not."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from mixpick import Benchmark, MixpickError, read_series
from mixpick.benchmark.embedded import load_series
from mixpick.benchmark.tasks import all_tasks
from mixpick.corpus.real.embedded import all_series
from mixpick.corpus.real.pools import catalogue
from mixpick.series.missing import far_off_codes


def table_of(values, *codes):
    values = np.array(values)
    for number, code in enumerate(codes):
        values[[5 + number, 20 + number, 40 + number]] = code
    return pd.DataFrame({"ds": pd.date_range("2024", periods=len(values)), "y": values})


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("code", "low", "high"),
    [
        *((-999, -20, 30), (-99.9, -20, 30), (-200, 2, 1400), (-1, 500, 600), (-9999, 0, 0)),
        *((999, 0, 360), (9999.9, 0, 50), (-32768, -900, 4000), (1e20, 0, 1), (-9.99, 0, 3)),
        *((9999, 0, 6000), (-99, -30, 90), (-1, 0, 90), (-999.25, 0, 9), (6999, 0, 90)),
        (250, 0, 30),
    ],
)
def test_a_repeated_code_stops_the_reading_until_it_is_explained(kind, code, low, high):
    table = table_of(np.random.default_rng(0).uniform(low, high, 60).astype(kind), code)
    with pytest.raises(MixpickError, match=r"occurs 3 times.*`missing` to \S+ if") as error:
        read_series(table)
    advised = str(error.value).split("`missing` to ")[1].split()[0]
    for missing in (code, [code], advised):
        values = read_series(table, {"missing": missing}).series["y"]
        assert np.flatnonzero(np.isnan(values)).tolist() == [5, 20, 40]
    for real in ("none", []):
        np.testing.assert_array_equal(read_series(table, {"missing": real}).series["y"], table["y"])


def test_one_code_does_not_hide_another():
    table = table_of(np.linspace(0, 30, 60), -999, 9999)
    with pytest.raises(MixpickError, match="`missing` to -999,9999 if"):
        read_series(table, {"missing": -999})
    assert np.nanmax(read_series(table, {"missing": "-999,none"}).series["y"]) == 9999


def test_codes_that_lie_close_together_are_all_named():
    with pytest.raises(MixpickError, match="`missing` to -999,-888,-777 if"):
        read_series(table_of(np.linspace(0, 30, 60), -999, -888, -777))


def test_series_that_each_peak_at_99_once_are_real():
    table = table_of([*range(20), 99])
    assert read_series(table.assign(z=table["y"], x=table["y"])).series["z"][-1] == 99


@pytest.mark.parametrize("code", [-999, 9999, 1e20])
def test_a_single_well_known_code_is_refused(code):
    table = table_of([*range(10), code, *range(10)])
    with pytest.raises(MixpickError, match=r"occurs once.*`missing`"):
        read_series(table)
    assert np.isnan(read_series(table, {"missing": code}).series["y"][10])
    assert read_series(table, {"missing": "none"}).series["y"][10] == code


def test_a_single_outlier_is_real():
    assert read_series(table_of([*range(20), -1234])).series["y"][-1] == -1234


@pytest.mark.parametrize(
    "values",
    [
        [0] * 50 + [400, 410, 0, 0, 400],
        [*range(500, 540), 0, 0, 0],
        [*range(40), -1, -1, -2, -2],
        [9.99] * 20 + [4.99] * 20 + [99.99] * 5,
        [-1, 0, 1] * 20,
        [*range(40), -1, -1, -1],
        [*range(0, 999, 20), 999, 999, 999],
        [0, 1, 2, 0, 0, 500] * 9,
    ],
)
def test_zeros_returns_prices_and_states_are_values(values):
    assert read_series(table_of(values)).series["y"].tolist() == values


def alarms(series):
    """The codes that stop the reading, by data set."""
    assert len(series) > 70
    found = {}
    for (name, _), values in series.items():
        for code, count in far_off_codes(values.astype(float)).items():
            found.setdefault(name, Counter())[code] += count
    return {(name, code) for name in found for code, count in found[name].items() if count > 1}


def series_of(benchmark):
    return {
        (task.folder, number): values
        for task in benchmark.tasks
        for number, values in enumerate(benchmark.load(task).series)
    }


def test_no_alarm_on_the_embedded_data():
    pool = all_series(catalogue("embedded"))
    assert not alarms({(name.split("/")[0], name): values for name, values in pool.items()})
    tested = ((task.folder, load_series(task, None)) for task in all_tasks("embedded"))
    assert not alarms({(name, key): x for name, each in tested for key, x in each.items()})


def test_the_only_alarm_on_the_sample_tasks_is_a_true_one(reference_data):
    benchmark = Benchmark.open(reference_data("MIXPICK_TEST_GIFT_EVAL"))
    assert len(benchmark.tasks) == 30
    series = series_of(benchmark)
    # Jena's station writes -9999 where a sensor failed, and GIFT-Eval kept it.
    assert {(name.split("/")[0], code) for name, code in alarms(series)} == {
        ("jena_weather", -9999)
    }
