"""The season of a user's benchmark is that of its series before their test period."""

import numpy as np
import pandas as pd
import pytest

from mixpick.benchmark.own import read_benchmark
from mixpick.benchmark.season import choose_season, steps_in_a_day_and_a_week
from mixpick.series.frequency import parse_frequency
from mixpick.series.rdata import read_item

pytestmark = pytest.mark.filterwarnings("error")
STEPS = np.arange(700)
WEEKEND = STEPS % 7 > 4
DAILY = {
    "noise": (lambda r: r.normal(size=700), 1),
    "a walk": (lambda r: r.normal(size=700).cumsum(), 1),
    "a smooth trend": (lambda r: r.normal(size=700).cumsum().cumsum(), 1),
    "a yearly wave": (lambda r: 30 * np.sin(STEPS / 58.1) + r.normal(size=700), 1),
    "a cycle of ten days": (lambda r: 5 * (STEPS % 10 == 0) + r.normal(size=700), 1),
    "rare sales": (lambda r: r.poisson(0.1, 700), 1),
    "outliers": (lambda r: r.standard_cauchy(700), 1),
    "a constant": (lambda r: np.full(700, 3), 1),
    "weekends in noise": (lambda r: 2 * WEEKEND + r.normal(size=700), 7),
    "weekends on a steep walk": (lambda r: 3 * WEEKEND + r.normal(5, size=700).cumsum(), 7),
    "weekends with gaps": (lambda r: np.where(r.random(700) < 0.2, np.nan, 9 + WEEKEND), 7),
    "sales at weekends": (lambda r: r.poisson(0.2 + 2 * WEEKEND), 7),
}


def season(series, freq):
    return choose_season([np.asarray(x, float) for x in series], parse_frequency(freq))


@pytest.mark.parametrize("kind", DAILY)
def test_days_get_seven_only_with_a_weekly_pattern(kind):
    draw, expected = DAILY[kind]
    series = [draw(np.random.default_rng(seed)) for seed in range(20)]
    assert {season([values], "D") for values in series} == {expected}
    assert season(series, "D") == season([series[0]] * 50, "D") == expected


@pytest.mark.parametrize(
    ("freq", "cycle", "expected"),
    [("H", 24, 24), ("H", 168, 168), ("30T", 48, 48), ("W", 52, 52), ("M", 12, 12), ("B", 5, 5)],
)
def test_other_frequencies_get_their_cycle_and_a_walk_none(freq, cycle, expected):
    random = np.random.default_rng(0)
    pattern = np.resize(3 * random.normal(size=cycle), 1000)
    assert season([pattern + random.normal(size=1000)], freq) == expected
    assert season([random.normal(size=1000).cumsum()], freq) == 1


def test_births_have_a_weekly_pattern_and_the_weather_has_none():
    assert season([read_item("mosaicData/Births")["births"]], "D") == 7
    assert season([read_item("quantreg/MelTemp")["value"]], "D") == 1


def test_the_test_period_has_no_say(tmp_path, long_table):
    values = np.random.default_rng(0).normal(size=200)
    values[100:] += 100 * WEEKEND[:100]
    long_table({"a": values}).to_csv(tmp_path / "a.csv", index=False)
    seasons = [read_benchmark(tmp_path / "a.csv", h).windows.task.season for h in (100, 5)]
    assert seasons == [1, 7]


def test_opening_hours_make_a_shorter_day():
    hours = pd.date_range("2024-01-01", periods=24 * 28, freq="h", unit="s")
    times = hours[(hours.hour >= 8) & (hours.hour < 20) & (hours.dayofweek < 6)].asi8
    assert steps_in_a_day_and_a_week(np.ones(len(times)), times) == [12, 72]
