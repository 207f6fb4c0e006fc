"""The families beyond the paper's against theory, one part at a time."""

import numpy as np
import pytest
from scipy import signal, special, stats
from statsmodels.tsa.stattools import acf

from mixpick.generators.circulant import convolve
from mixpick.generators.processes import quick_exp

ONE_WAVE = {"width": 10, "spacing": 1e6, "size": 500, "size_spread": 0, "weekly": 0, "noise": 0}
STEADY_ODDS = {"odds": 0.25, "drift": 0, "season": 0, "dormancy": 0}
NO_ARMA = dict.fromkeys(("ar_order", "ma_order", "seasonal_ar_order", "seasonal_ma_order"), 0)
CLEAN_PULSES = {"trains": 1, "noise": 1e-6, "height_spread": 0, "downward": 0}
CLEAN_PULSES |= {"irregular": 0, "strays": 0}
SMOOTH = {"rate_spread": 1e-9, "shock": 1e-9, "noise": 1e-9, "heavy_tails": 0, "shrinking": 0}
EVERY_DAY = {"calendar": 1, "calendar_period": 48, "level_spread": 1e-6, "noise": 1e-6}
EVERY_DAY |= {"counts": 0, "closing": 0, "roughness": 1e-6}


@pytest.mark.parametrize(
    ("curve", "law"), [("logistic", stats.logistic), ("gompertz", stats.gumbel_r)]
)
def test_a_wave_is_its_distribution_function(draw, only, curve, law):
    curves = only("growth", "curve", curve)
    totals = draw("growth", 40, 1000, **ONE_WAVE, curve=curves, counts=0, cumulative=1) / 500
    whole = totals[(totals[:, 0] < 1e-6) & (totals[:, -1] > 1 - 1e-5)]
    assert len(whole) > 10
    for y in whole:
        near = np.argmin(abs(y - 0.5))
        centre = near - 10 * law.ppf(y[near])
        np.testing.assert_allclose(y, law.cdf(np.arange(1000), centre, 10), atol=1e-4)


def test_counted_waves_add_up_to_a_poisson_total(draw):
    cases = draw("growth", 3000, 1000, **ONE_WAVE, counts=1, cumulative=0)
    totals = cases[~cases[:, :100].any(axis=1) & ~cases[:, -100:].any(axis=1)].sum(axis=1)
    assert totals.mean() == pytest.approx(500, rel=0.005)
    assert totals.var() == pytest.approx(500, rel=0.1)


def test_intermittent_demand_has_geometric_intervals_and_negative_binomial_sizes(draw):
    y = draw("intermittent", 1, 16_384, **STEADY_ODDS, extra_size=3, size_shape=2)[0]
    intervals, sizes = np.diff(np.flatnonzero(y)), y[y > 0] - 1
    for found, law in ((intervals, stats.geom(0.2)), (sizes, stats.nbinom(2, 2 / 5))):
        values = np.arange(found.max())
        shares = (found[:, None] <= values).mean(axis=0)
        assert abs(shares - law.cdf(values)).max() < 1.95 / np.sqrt(len(found))


def test_dormant_spells_take_half_of_the_time(draw):
    y = draw("intermittent", 200, 2000, **STEADY_ODDS | {"dormancy": 1}, switch_rate=0.02)
    assert (y > 0).mean() == pytest.approx(0.1, rel=0.04)


def test_the_quick_exponential_is_numpys_to_float32(compile_function):
    x, quick = np.linspace(-103, 88, 2000), compile_function(quick_exp)
    np.testing.assert_allclose(list(map(quick, x)), np.exp(x), rtol=1e-8)
    assert np.float32(quick(-1e9)) == 0 and quick(1e9) > np.finfo(np.float32).max.item()


def test_convolution_is_scipys(compile_function):
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    np.testing.assert_allclose(compile_function(convolve)(a, b), signal.convolve(a, b)[:300])


@pytest.fixture
def sarima(draw, only):
    def sarima_(count, length, law="none", **settings):
        plain = NO_ARMA | {"two_seasons": 0, "observation": only("sarsim", "observation", law)}
        return draw("sarsim", count, length, **plain | settings)

    return sarima_


def test_sarsim_integrates_fractionally_and_over_its_season(sarima):
    y = sarima(100, 2048, period=12, fraction=0.2)
    changes = y[:, 12:] - y[:, :-12]
    variance = special.gamma(1 - 0.4) / special.gamma(1 - 0.2) ** 2  # Hosking, 1981.
    assert (changes**2).mean() == pytest.approx(variance, rel=0.02)
    assert (changes[:, 1:] * changes[:, :-1]).mean() == pytest.approx(variance / 4, rel=0.04)


def test_sarsims_polynomials_are_stable_and_invertible(sarima):
    """Only then does the log spectrum average to the innovations', by Kolmogorov's formula."""
    y = sarima(60, 4096, period=0, fraction=0, ar_order=5, ma_order=3, radius=0.8)
    spectra = signal.periodogram(y, window="hann", detrend=False)[1][:, 1:-1] / 2
    np.testing.assert_allclose(np.log(spectra).mean(axis=1), -np.euler_gamma, atol=0.15)
    assert y.var(axis=1).mean() > 2


@pytest.mark.parametrize("law", ["poisson", "gamma", "log_normal"])
def test_sarsims_observations_have_the_rate_for_a_mean(sarima, law):
    settings = {"period": 0, "fraction": 0, "peak_rate": 20, "gamma_power": 1}
    observed, hidden = (sarima(100, 500, x, log_normal_sigma=1, **settings) for x in (law, "none"))
    rates = 20 * (hidden - hidden.min(axis=1, keepdims=True)) / np.ptp(hidden, axis=1)[:, None]
    assert np.polyfit(rates.ravel(), observed.ravel(), 1) == pytest.approx([1, 0], abs=0.4)
    assert observed.mean() == pytest.approx(rates.mean(), rel=0.02)


def test_a_regime_is_an_ornstein_uhlenbeck_process(draw):
    same = {f"{regime}_reversion": 0.02 for regime in ("calm", "volatile")}
    same |= {"calm_noise": 0.1, "volatile_noise": 0.1, "separation": 0, "mean_spread": 0}
    y = draw("regimes", 200, 4000, **same, trend=0, season=0, observation_noise=0)[:, 300:]
    assert (y**2).mean() == pytest.approx(0.01 / (1 - 0.98**2), rel=0.03)
    assert (y[:, 50:] * y[:, :-50]).mean() / (y**2).mean() == pytest.approx(0.98**50, abs=0.02)


def test_regimes_last_as_their_persistence_says(draw):
    settings = {"calm_noise": 1e-6, "volatile_noise": 1, "calm_reversion": 0, "persistence": 0.95}
    volatile = abs(np.diff(draw("regimes", 50, 2000, **settings, observation_noise=0))) > 1e-4
    assert np.diff(volatile).mean() == pytest.approx(0.05, rel=0.05)


@pytest.fixture
def white_graph(draw, only):
    def white_graph_(activation, **settings):
        roots = {"kernels": 1, "bank": only("cauker", "bank", "white"), "white_variance": 1}
        kinds = {"mean": "zero", "activation": activation}
        kinds = {key: only("cauker", key, kind) for key, kind in kinds.items()}
        return draw("cauker", 2000, 400, **roots | kinds | settings)

    return white_graph_


def test_a_cauker_node_is_a_gaussian_combination_of_its_parents(white_graph):
    assert white_graph("affine", place=0).var() == pytest.approx(1, rel=0.01)
    # The variance of w x, for a standard normal w, is chi-squared. Each layer doubles its log.
    for place in (1, 2):
        y = white_graph("affine", place=place, parents=1, slope=1)
        layers = (1 + place) / 2  # The last node's parent is either of those before it.
        expected = layers * (special.digamma(0.5) + np.log(2))
        assert np.log(y.var(axis=1)).mean() == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize(
    ("activation", "low", "high"),
    [("relu", 0, np.inf), ("sigmoid", 0, 1), ("sine", -1, 1), ("modulo", 0, 3)],
)
def test_caukers_activations_have_their_ranges(white_graph, activation, low, high):
    y = white_graph(activation, place=1, parents=1, modulus=3)
    assert y.min() == pytest.approx(low, abs=0.01)
    assert y.max() == pytest.approx(high, abs=0.01) if np.isfinite(high) else y.max() > 5


@pytest.mark.parametrize(("ramp", "area"), [(0, 20), (0.5, 15), (1, 10)])
def test_a_pulse_has_a_trapezoids_area(draw, ramp, area):
    y = draw("pulses", 20, 200, **CLEAN_PULSES, impulses=0, period=50, duty=0.4, ramp=ramp)
    np.testing.assert_allclose(y[:, 50:], y[:, :-50], atol=1e-4)
    np.testing.assert_allclose(y[:, :50].sum(axis=1), area, atol=1e-3)


def test_impulses_have_correlated_heights(draw):
    y = draw("pulses", 1, 16_384, **CLEAN_PULSES | {"height_spread": 0.1}, impulses=1, period=4)[0]
    heights = y[y > 0.1]
    assert (len(heights), heights.std()) == (4096, pytest.approx(0.1, rel=0.06))
    assert acf(heights, nlags=1)[1] == pytest.approx(0.7, abs=0.04)


def test_compound_growth_is_geometric_with_a_season_in_proportion(draw):
    settings = {"rate": 0.01, "season": 1, "period": 12, "season_size": 0.2, "season_drift": 0}
    y = draw("compound", 10, 240, **SMOOTH, **settings)
    np.testing.assert_allclose(y[:, 12:] / y[:, :-12], np.exp(0.12), rtol=1e-4)
    np.testing.assert_allclose((np.log(y) - 0.01 * np.arange(240)).std(axis=1), 0.2, rtol=1e-3)


def test_compound_shocks_make_a_geometric_random_walk(draw):
    y = draw("compound", 4000, 100, **SMOOTH | {"shock": 0.03}, rate=1e-9, season=0)
    assert stats.kstest(np.log(y[:, -1]), stats.norm(0, 0.3).cdf).pvalue > 0.001


def test_a_peak_of_activity_is_a_von_mises_curve(draw):
    y = draw("activity", 10, 96, **EVERY_DAY, weekends=0, peaks=1, peak_width=0.15, base=1e-6)
    np.testing.assert_allclose(y[:, 48:], y[:, :48], rtol=1e-4)
    harmonics, sharpness = abs(np.fft.rfft(y[:, :48])), (2 * np.pi * 0.15) ** -2
    expected = special.iv([1, 2], sharpness) / special.iv(0, sharpness)
    np.testing.assert_allclose(harmonics[:, 1:3] / harmonics[:, :1] / expected, 1, rtol=1e-3)


def test_two_days_of_activity_in_seven_are_off(draw):
    y = draw("activity", 20, 672, **EVERY_DAY, weekends=1, holidays=0, base=1e6, day_off_factor=0.4)
    np.testing.assert_allclose(y[:, 336:], y[:, :336], rtol=1e-4)
    np.testing.assert_allclose(y.mean(axis=1) / 1e6, (5 + 2 * 0.4) / 7, rtol=1e-4)
