import numpy as np
import pytest

from mixpick.models.scout.candidates import PLAIN
from mixpick.models.scout.features import describe
from mixpick.models.scout.periods import find_periods

pytestmark = pytest.mark.xdist_group("scout")
LEADS = np.arange(1, 41)


def features(series, known=None):
    origin = np.array([[0, known or len(series)]])
    return describe(series[None], origin, LEADS[None], periods=3)


def seasonal(period, length, seed=0):
    return np.resize(np.random.default_rng(seed).normal(size=period), length)


def periods_of(series):
    periods = np.empty(3, np.int64)
    find_periods(series.astype(np.float32), periods, np.zeros((3, 2)))
    return periods.tolist()


@pytest.mark.parametrize(("period", "length"), [(4, 30), (7, 100), (12, 60), (31, 200), (169, 600)])
def test_a_period_is_found_under_a_steep_trend_and_noise(period, length):
    noise = 0.3 * np.random.default_rng(1).normal(size=length)
    assert periods_of(seasonal(period, length) + 2 * np.arange(length) + noise)[0] == period


def test_a_day_is_found_with_its_week():
    hours = np.arange(700)
    load = (2 + np.sin(hours * np.pi / 12)) * np.where(hours // 24 % 7 < 5, 1, 0.8)
    assert periods_of(load + 0.05 * np.random.default_rng(0).normal(size=700))[:2] == [24, 168]


def test_nothing_after_the_origin_is_read():
    series = seasonal(12, 200) + np.random.default_rng(1).normal(size=200)
    series[95:103] = np.nan  # Across the origin, where a line to the next value would leak.
    for whole, cut in zip(features(series, 100), features(series[:100]), strict=True):
        np.testing.assert_array_equal(whole, cut)


@pytest.mark.parametrize("slope", [0, 0.5])
@pytest.mark.parametrize("missing", [slice(0), slice(150, 155), slice(193, 200)])
def test_the_blend_continues_a_season_on_a_line(slope, missing):
    truth = seasonal(12, 240) + slope * np.arange(240)
    context = truth[:200].copy()
    context[missing] = np.nan
    np.testing.assert_allclose(features(context).centre[0], truth[200:], atol=0.1)


def test_the_backtest_measures_a_random_walk():
    """The last value is off by sqrt(2 h / pi) on average, and no plain candidate is much better."""
    walks = np.random.default_rng(0).normal(size=(60, 600)).cumsum(axis=1)
    origins = np.column_stack([np.arange(60), np.full(60, 600)])
    found = describe(walks, origins, np.tile([1, 4, 16], (60, 1)), periods=3)
    errors = (found.ratios[..., :PLAIN] * found.scale[..., None]).mean(axis=0)
    np.testing.assert_allclose(errors[:, 0], np.sqrt(2 * np.array([1, 4, 16]) / np.pi), rtol=0.1)
    assert (errors.min(axis=1) > 0.97 * errors[:, 0]).all()
