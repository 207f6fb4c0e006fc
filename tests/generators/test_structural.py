"""The structural family against theory, one part at a time."""

import numpy as np
import pytest
from scipy import stats

CHANCES = ("heavy_tails", "trend", "shifts", "season", "volatility", "spikes", "shape_drift")
QUIET = dict.fromkeys((*CHANCES, "size_drift", "weekends"), 0)
QUIET |= {"level_size": 1e-6, "noise_size": 1e-6, "noise_memory": 1e-3}


@pytest.fixture
def part(draw, only):
    """Windows with nothing but the given settings switched on."""

    def part_(count, length, observation="plain", **settings):
        chosen = {"observation": only("structural", "observation", observation)}
        return draw("structural", count, length, **QUIET | chosen | settings)

    return part_


def autocorrelation(windows, lag):
    return (windows[:, lag:] * windows[:, :-lag]).mean() / (windows**2).mean()


@pytest.mark.parametrize("name", ["level", "noise"])
def test_level_and_noise_forget_at_the_rate_of_their_memory(part, name):
    y = part(100, 4096, **{f"{name}_size": 1, f"{name}_memory": 5})
    found = [autocorrelation(y, lag) for lag in (1, 5, 10)]
    np.testing.assert_allclose(found, np.exp(-np.array([1, 5, 10]) / 5), atol=0.012)
    np.testing.assert_allclose(y.std(axis=1), 1, rtol=1e-5)


def test_heavy_tails_are_students_with_three_degrees(part):
    y = part(1, 16_384, noise_size=1, heavy_tails=1)[0]
    assert stats.t.fit(y)[0] == pytest.approx(3, abs=0.25)


def test_volatility_gives_the_kurtosis_of_a_lognormal_scale(part):
    y = part(50, 16_384, noise_size=1, volatility=1, volatility_memory=10, volatility_spread=0.4)
    assert (y**4).mean() == pytest.approx(3 * np.exp(4 * 0.4**2), rel=0.04)


def test_the_slope_of_a_trend_has_its_memory(part):
    slopes = np.diff(part(100, 4096, trend=1, trend_size=1, trend_memory=10))
    standard = stats.zscore(slopes, axis=1)
    assert autocorrelation(standard, 10) == pytest.approx(np.exp(-1), abs=0.02)


def test_a_season_repeats_and_its_harmonics_fall_as_a_power(part):
    y = part(2000, 48, season=1, calendar=1, calendar_period=24, harmonic_decay=1.5)
    np.testing.assert_allclose(y[:, :24], y[:, 24:], atol=1e-3)
    sizes = np.log(abs(np.fft.rfft(y[:, :24])[:, 1:12])).mean(axis=0)
    assert np.polyfit(np.log(np.arange(1, 12)), sizes, 1)[0] == pytest.approx(-1.5, abs=0.03)


def test_two_days_in_seven_are_flatter(part):
    settings = {"calendar": 1, "calendar_period": 24, "weekends": 1, "weekend_factor": 0.25}
    y = part(50, 168, season=1, **settings)
    heights = np.sort((y - y.min(axis=1, keepdims=True)).reshape(50, 7, 24), axis=1)
    week = np.array([0.25, 0.25, 1, 1, 1, 1, 1])[:, None]
    np.testing.assert_allclose(heights, week * heights[:, -1:], atol=1e-3)


def test_shifts_and_spikes_come_at_their_rates(part):
    jumps = np.diff(part(200, 2000, shifts=1, shift_rate=0.01))
    assert (abs(jumps) > 1e-4).mean() == pytest.approx(0.01, rel=0.06)
    y = part(200, 2000, spikes=1, spike_rate=0.02, spike_decay=0.5)
    y -= y.min(axis=1, keepdims=True)
    fresh = y[:, 1:] - 0.5 * y[:, :-1]
    assert fresh.min() > -1e-3
    assert (fresh > 1e-3).mean() == pytest.approx(0.02, rel=0.05)


def test_exponentials_and_floors_follow_their_settings(part):
    logs = np.log(part(5, 500, "exponential", noise_size=1, exponent=0.7))
    np.testing.assert_allclose(logs.std(axis=1), 0.7, rtol=1e-4)
    floored = part(5, 500, "floored", noise_size=1, floor_quantile=0.4)
    assert floored.min() == 0
    np.testing.assert_allclose((floored == 0).mean(axis=1), 0.4, atol=0.003)


@pytest.mark.parametrize(("mean", "shape"), [(0.3, 0.5), (8, 20), (40, 1000)])
def test_counts_are_negative_binomial(part, mean, shape):
    counts = part(20, 5000, "counts", count_mean=mean, count_shape=shape, count_exponent=0)
    values = np.arange(counts.max())
    found = np.searchsorted(np.sort(counts.ravel()), values, side="right") / counts.size
    expected = stats.nbinom.cdf(values, shape, shape / (shape + mean))
    assert abs(found - expected).max() < 1.95 / np.sqrt(counts.size)  # Kolmogorov's 0.1% bound.
