"""Window features against statsmodels, SciPy and closed forms, and the space built on them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats
from statsmodels.multivariate.pca import PCA
from statsmodels.stats.diagnostic import het_arch
from statsmodels.tsa.seasonal import seasonal_decompose
from statsmodels.tsa.stattools import acf, kpss

from mixpick.analysis.features import ARCH_LAGS, FEATURES, MIN_LENGTH, window_features
from mixpick.analysis.projection import FeatureSpace
from mixpick.analysis.results import Unavailable


def named(windows):
    return dict(zip(FEATURES, window_features(np.atleast_2d(windows)).T, strict=True))


def varied(length, count=8, seed=0):
    random = np.random.default_rng(seed)
    noise = random.standard_t(5, (count, length))
    memory = [signal.lfilter([1], [1, -random.uniform(-0.5, 0.99)], row) for row in noise]
    waves = np.sin(2 * np.pi * np.arange(length) / random.integers(3, 14, (count, 1)))
    return memory + waves * random.uniform(0, 5, (count, 1)) + random.normal(0, 9, (count, 1))


def plain_fluctuation_exponent(z):
    profile, widths = np.cumsum(z), [w for w in 2 ** np.arange(2, 12) if w <= max(8, len(z) / 4)]
    residuals = [signal.detrend(profile[: len(z) // w * w].reshape(-1, w)) for w in widths]
    return np.polyfit(np.log(widths), np.log([each.std() for each in residuals]), 1)[0]


@pytest.mark.filterwarnings("ignore:The test statistic is outside", "ignore::FutureWarning")
@pytest.mark.parametrize("length", [61, 256, 1024])
def test_features_equal_their_textbook_versions(length):
    windows = varied(length)
    features = named(windows)
    for row, x in enumerate(windows):
        z, steps, correlations = stats.zscore(x), np.diff(x), acf(x, nlags=length - 1)
        frequencies, power = np.fft.rfftfreq(length)[1:], np.abs(np.fft.rfft(z))[1:] ** 2
        width = max(4, length // 32)
        blocks = z[: length // width * width].reshape(-1, width)
        parts = seasonal_decompose(z, period=int(features["period"][row]))
        remainder = np.nanvar(parts.resid)
        expected = {
            "mean": x.mean(),
            "log_deviation": np.log(x.std()),
            "skewness": stats.skew(x),
            "kurtosis": stats.kurtosis(x),
            "outlier_share": np.mean(np.abs(z) > 3),
            "acf1": correlations[1],
            "acf10": np.sum(correlations[1:11] ** 2),
            "acf_timescale": np.flatnonzero(correlations < 1 / np.e)[0],
            "difference_acf1": acf(steps)[1],
            "crossing_rate": np.mean(z[1:] * z[:-1] < 0),
            "time_asymmetry": np.mean(steps**3) / np.mean(steps**2) ** 1.5,
            "spectral_entropy": stats.entropy(power, base=len(power)),
            "spectral_centroid": np.average(frequencies, weights=power),
            "hurst": plain_fluctuation_exponent(z),
            "kpss": kpss(x, nlags="legacy")[0],
            "arch_lm": het_arch(x - x.mean(), nlags=ARCH_LAGS)[0],
            "lumpiness": blocks.var(axis=1, ddof=1).var(ddof=1),
            "stability": blocks.mean(axis=1).var(ddof=1),
            "trend_strength": max(0, 1 - remainder / np.nanvar(parts.trend + parts.resid)),
            "seasonal_strength": max(0, 1 - remainder / np.nanvar(parts.seasonal + parts.resid)),
            "remainder_acf1": acf(parts.resid[np.isfinite(parts.resid)])[1],
        }
        found = {name: features[name][row] for name in expected}
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-9)


def test_noise_and_its_sum_have_their_known_exponents():
    noise = np.random.default_rng(1).normal(size=(100, 1024))
    assert named(noise)["hurst"].mean() == pytest.approx(0.5, abs=0.05)
    assert named(noise.cumsum(axis=1))["hurst"].mean() == pytest.approx(1.5, abs=0.05)
    assert named(noise)["seasonal_strength"].max() < 0.1


@pytest.mark.parametrize("period", [4, 7, 24, 168])
def test_a_planted_period_is_found_under_a_trend(period):
    time = np.arange(1024)
    noise = np.random.default_rng(2).normal(0, 0.05, 1024)
    features = named(time % period / period + time / 100 + noise)
    assert features["period"] == period
    assert features["seasonal_strength"] > 0.9


def test_steps_are_flat_and_have_changepoints():
    features = named(np.repeat([0.0, 3, 1, 5], 256))
    assert features["changepoint_density"] == pytest.approx(3 / 31)
    assert features["flat_share"] == pytest.approx(1020 / 1023)


def test_a_straight_line_is_all_trend():
    features = named(np.arange(300.0))
    assert features["trend_strength"] == pytest.approx(1)
    assert features["seasonal_strength"] == pytest.approx(0, abs=1e-6)


@given(st.lists(st.integers(MIN_LENGTH, 130), min_size=1, max_size=6))
def test_padding_and_neighbours_do_not_change_a_windows_features(lengths):
    windows = varied(130, len(lengths))
    alone = [
        window_features(x[None, :length])[0] for x, length in zip(windows, lengths, strict=True)
    ]
    windows[np.arange(130) >= np.array(lengths)[:, None]] = np.nan
    together = window_features(windows)
    assert together[:, :-1] == pytest.approx(np.array(alone)[:, :-1], rel=1e-6, abs=1e-9)
    assert together[:, -1] == pytest.approx(1 - np.array(lengths) / 130)


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_only_level_and_scale_depend_on_the_unit(scale):
    windows = varied(256).astype(np.float32)
    scaled = window_features(windows * np.float32(scale))
    assert scaled[:, 2:] == pytest.approx(window_features(windows)[:, 2:], abs=1e-3)


@pytest.mark.filterwarnings("error")
def test_degenerate_windows_give_nan_and_leave_the_others_alone():
    windows = varied(64, 7)
    windows[0], windows[1], windows[2, 5:], windows[3, 9] = 0.1, np.nan, np.nan, np.inf
    windows[4] = np.tile([1, -1], 32)
    defined = [
        {name for name, value in zip(FEATURES, row, strict=True) if not np.isnan(value)}
        for row in window_features(windows)
    ]
    assert defined[0] == {"mean", "flat_share", "missing_share"}
    assert defined[1:4] == [{"missing_share"}] * 3
    assert set(FEATURES) - defined[4] <= {"arch_lm", "remainder_acf1"}
    assert defined[5:] == [set(FEATURES)] * 2


def test_the_plane_is_that_of_the_reference_alone():
    reference, other = window_features(varied(128, 80)), window_features(varied(128, 9, 1) * 1e3)
    reference[0, 3] = np.nan
    space = FeatureSpace(reference)
    standard = space.standardise(reference)
    assert standard.shape[1] == len(FEATURES) - 2  # No window is flat, and none is padded.
    assert standard.std(axis=0) == pytest.approx(1)
    expected = PCA(standard, standardize=False, normalize=False)
    assert np.abs(space.project(reference)) == pytest.approx(np.abs(expected.factors[:, :2]))
    assert space.explained == pytest.approx(expected.eigenvals[:2] / expected.eigenvals.sum())
    assert space.project(other[:1]) == pytest.approx(space.project(other)[:1])
    assert np.isfinite(space.project(np.full_like(other, np.nan))).all()


def test_a_reference_without_variety_is_refused():
    with pytest.raises(Unavailable, match="too alike"):
        FeatureSpace(window_features(np.ones((20, 64))))
