"""The recursive families against theory, with their ranges pinned to single values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, signal, stats
from statsmodels.tsa.arima_process import arma_acf

from mixpick.generators.arima import arma, is_stable
from mixpick.generators.chaotic import lorenz
from mixpick.generators.timesynth import resample


def autocorrelation(windows, lag):
    """Of each window of a process with mean zero."""
    return (windows[:, lag:] * windows[:, :-lag]).mean(1) / (windows**2).mean(1)


def assert_mean(values, expected):
    """Independent values average to within four standard errors of `expected`."""
    assert abs(values.mean() - expected) < 4 * stats.sem(values)


@given(st.lists(st.floats(-1, 1).map(lambda value: round(value, 3)), max_size=3))
def test_the_root_test_agrees_with_the_roots(coefficients):
    largest_inverse_root = max(abs(np.roots([1, *(-c for c in coefficients)])), default=0)
    if abs(largest_inverse_root - 1) > 1e-4:
        assert is_stable(np.array(coefficients)) == (largest_inverse_root < 1)


def test_arma_has_its_theoretical_autocorrelations():
    phi, theta = np.array([0.6, -0.3, 0.2]), np.array([0.5, 0.4])
    z = np.random.default_rng(0).standard_normal(100_000)
    y = arma(phi, -theta, z)
    np.testing.assert_allclose(y, signal.lfilter([1, *theta], [1, *-phi], z), atol=1e-12)
    found = [autocorrelation(y[None], lag)[0] for lag in range(1, 8)]
    np.testing.assert_allclose(found, arma_acf([1, *-phi], [1, *theta], 8)[1:], atol=0.02)


@pytest.mark.parametrize("d", [0, 1, 2])
def test_differenced_ar1_windows_have_uniform_coefficients(draw, only, d):
    orders = {key: only("arima", key, "0") for key in ("ar_order", "ma_order")}
    integration = only("arima", "integration_order", str(d))
    y = draw("arima", 1000, 1024, seasonal=0, integration_order=integration, **orders)
    phi = autocorrelation(np.diff(y, d), 1)
    assert stats.kstest(phi, stats.uniform(-0.8, 1.6).cdf).pvalue > 0.001


def test_a_seasonal_difference_of_noise_has_autocorrelation_minus_half(draw):
    white = {"coefficient_bound": 0, "integration_order": {1: 0, 2: 0}}
    y = draw("arima", 200, 1024, seasonal=1, period=12, seasonal_difference=1, **white)
    assert_mean(autocorrelation(y, 12), -0.5)
    assert_mean(autocorrelation(y, 11), 0)


def lorenz_by_scipy(start, parameters, times):
    sigma, rho, beta = parameters

    def velocity(_, state):
        x, y, z = state
        return sigma * (y - x), x * (rho - z) - y, x * y - beta * z

    options = {"t_eval": times, "method": "DOP853", "rtol": 1e-12, "atol": 1e-12}
    return integrate.solve_ivp(velocity, (0, times[-1]), start, **options).y


def test_lorenz_converges_to_scipys_solution_at_fourth_order():
    start, parameters = (0.3, -0.5, 0.8), (10, 28, 8 / 3)
    errors = []
    for steps in (1000, 2000):
        expected = lorenz_by_scipy(start, parameters, np.arange(steps) / steps)
        errors.append(abs(lorenz(start, parameters, 1 / steps, steps) - expected).max())
    assert errors[0] < 1e-6
    assert errors[0] / errors[1] == pytest.approx(16, rel=0.2)


@pytest.mark.parametrize("axis", range(3))
def test_a_lorenz_window_starts_at_state_2000(draw, only, axis):
    ranges = {"sigma": 10, "rho": 28, "beta": 3, "step": 0.001, "start": 0.5}
    ranges["coordinate"] = only("chaotic", "lorenz_coordinate", "xyz"[axis])
    ranges = {f"lorenz_{key}": value for key, value in ranges.items()}
    window = draw("chaotic", 1, 500, system={"mackey_glass": 0}, **ranges)[0]
    expected = lorenz_by_scipy([0.5] * 3, (10, 28, 3), 0.001 * np.arange(2000, 2500))
    np.testing.assert_allclose(window, expected[axis], atol=1e-5)


def test_mackey_glass_windows_take_euler_steps(draw):
    ranges = {"delay": 17, "power": 10, "beta": 0.2, "gamma": 0.1, "step": 2}
    ranges = {f"mackey_glass_{key}": value for key, value in ranges.items()}
    x = draw("chaotic", 1, 300, system={"lorenz": 0}, **ranges)[0]
    delayed, last = x[:-9], x[8:-1]
    assert x.std() > 0.1
    np.testing.assert_allclose(
        x[9:], last + 2 * (0.2 * delayed / (1 + delayed**10) - 0.1 * last), atol=1e-6
    )


def test_simple_exponential_smoothing_is_an_integrated_moving_average(draw, only):
    types = {key: only("ets", key, "none") for key in ("trend", "season")}
    y = draw("ets", 500, 512, error={"multiplicative": 0}, alpha=0.3, additive_sigma=0.2, **types)
    steps = np.diff(y)
    assert_mean((steps**2).mean(1), 0.2**2 * (1 + 0.7**2))
    assert_mean((steps[:, 1:] * steps[:, :-1]).mean(1), -0.7 * 0.2**2)


def test_ets_without_noise_repeats_its_season_around_the_level(draw, only):
    ranges = {"error": {"additive": 0}, "multiplicative_sigma": 0, "initial_level": 20}
    y = draw(
        "ets", 20, 28, trend=only("ets", "trend", "none"), season={"none": 0}, period=7, **ranges
    )
    np.testing.assert_array_equal(y[:, 7:], y[:, :-7])
    np.testing.assert_allclose(y.mean(1), 20, rtol=1e-6)
    assert y.std(1).min() > 0.1


@pytest.mark.parametrize("model", ["garch", "gjr"])
@pytest.mark.parametrize("innovations", ["normal", "student_t"])
def test_garch_has_its_unconditional_variance(draw, only, model, innovations):
    types = {"model": model, "innovations": innovations, "mean": "zero"}
    types = {key: only("garch", key, value) for key, value in types.items()}
    y = draw("garch", 2000, 1024, volatility=0.2, cumulative=0, degrees_of_freedom=9, **types)
    assert_mean((y**2).mean(1), 0.2**2)
    assert autocorrelation(y**2 - 0.2**2, 1).mean() > 0.05


def test_egarch_has_its_mean_log_variance_and_leverage(draw, only):
    types = {"model": "egarch", "innovations": "normal", "mean": "zero"}
    types = {key: only("garch", key, value) for key, value in types.items()}
    y = draw("garch", 1000, 1024, volatility=0.2, cumulative=0, egarch_gamma=-0.2, **types)
    log_squares = np.log(y**2)
    assert_mean(log_squares.mean(1), np.log(0.2**2) - np.euler_gamma - np.log(2))
    assert_mean(
        (np.sign(y[:, :-1]) * log_squares[:, 1:] - np.sign(y[:, :-1]) * log_squares.mean()).mean(1),
        -0.2 * np.sqrt(2 / np.pi),
    )


def test_one_regime_has_ornstein_uhlenbeck_moments_from_its_first_point(draw, only):
    y = draw(
        "sde", 20_000, 32, regimes=only("sde", "regimes", "1"), base_mean=2, theta=0.3, sigma=1.5
    )
    variance = 1.5**2 / (2 * 0.3)
    for t in (0, 20):
        assert_mean(y[:, t], 2)
        for lag in (0, 1, 5):
            assert_mean((y[:, t] - 2) * (y[:, t + lag] - 2), variance * np.exp(-0.3 * lag))


def test_regimes_switch_at_the_dirichlet_mean(draw, only):
    ranges = {"theta": 100, "sigma": 0, "concentration": 19, "mean_offset": 1}
    y = draw("sde", 50_000, 16, regimes=only("sde", "regimes", "2"), **ranges)
    # Only the first step: later ones are more often spent in the stickier regime.
    assert_mean(abs(y[:, 1] - y[:, 0]) > 0.5, 1 / 20)


@pytest.mark.parametrize("length", [16, 17, 1024])
def test_steps_have_three_or_more_segments_of_two_or_more_points(draw, length):
    y = draw("stepfunction", 2000, length, transition={"ramp": 0, "sigmoid": 0}, with_noise=0)
    edges = np.pad(np.diff(y) != 0, ((0, 0), (1, 1)), constant_values=True)
    segments = edges.sum(1) - 1
    assert not (edges[:, 1:] & edges[:, :-1]).any()
    assert 3 <= segments.min() <= segments.max() <= length // 4
    assert_mean(segments, stats.geom(0.15).expect(lambda n: np.minimum(n + 2, length // 4), ub=500))


@pytest.fixture
def one_signal(draw, only):
    def one_signal_(kind, count, length, **ranges):
        signals = only("timesynth", "signal", kind)
        plain = {"components": 1, "weight": 1, "irregular": 0, "gaussian_std": 0, "red_std": 0}
        return draw("timesynth", count, length, signal=signals, **plain | ranges)

    return one_signal_


@pytest.mark.parametrize(
    ("reading", "decay", "variance"),
    [("rate", np.exp(-0.4), 0.5**2 / 0.8), ("retention", 0.4, 0.5**2 / 1.4)],
)
def test_car_has_the_moments_of_each_reading(one_signal, reading, decay, variance):
    y = one_signal("car", 300, 1024, car=reading, car_alpha=0.4, car_sigma=0.5)[:, 50:]
    assert_mean((y**2).mean(1), variance)
    assert_mean((y[:, 1:] * y[:, :-1]).mean(1), variance * decay)


def test_the_papers_pseudoperiodic_signal_keeps_its_period(one_signal):
    y = one_signal("pseudoperiodic", 50, 1024, pseudoperiodic_period=32)
    assert (abs(abs(np.fft.rfft(y)).argmax(1) - 1024 / 32) <= 2).all()


def test_the_papers_product_multiplies_signals(one_signal):
    ranges = {"sinusoidal_period": 20, "sinusoidal_amplitude": 2}
    y = one_signal("sinusoidal", 30, 64, components=2, operator={"sum": 0}, **ranges)
    angles = 2 * np.pi / 20 * np.linspace(0, 64, 64)
    sine, cosine = 2 * np.sin(angles), 2 * np.cos(angles)
    products = np.array([sine**2, sine * cosine, cosine**2])
    assert (abs(y[:, None] - products).max(2).min(1) < 1e-6).all()


def test_narma_has_its_stationary_mean(one_signal):
    y = one_signal("narma", 300, 256, narma_c1=0.7, narma_c3=1.6, narma_c4=0.1)
    assert_mean(y[:, 64:].mean(1), (1.6 / 16 + 0.1) / 0.3)


def test_resampling_equals_numpys_interpolation():
    rng = np.random.default_rng(0)
    times, values = np.sort(rng.normal(size=40)), rng.normal(size=40)
    expected = np.interp(np.linspace(times[0], times[-1], 50), times, values)
    np.testing.assert_allclose(resample(times, values, 50), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("season", "cycle_periods", "pattern"),
    [
        ("step", 1, [3, 3, 0, 0]),
        ("step", 2, [3, 3, 3, 3, 0, 0, 0, 0]),
        ("triangular", 1, [0, 1.5, 3, 1.5]),
        ("impulsive", 2, [1, 1, 0, 1]),
    ],
)
def test_tsi_seasons_have_their_shapes(draw, only, season, cycle_periods, pattern):
    types = {"trend": "none", "season": season, "irregularity": "white", "model": "1"}
    types = {key: only("tsi", key, value) for key, value in types.items()}
    y = draw("tsi", 1, 17, period=4, amplitude=3, white_std=0, cycle_periods=cycle_periods, **types)
    np.testing.assert_allclose(y[0], np.resize(pattern, 17))


def test_one_tsi_window_in_15_is_zero(draw):
    assert_mean(~draw("tsi", 20_000, 16).any(1), 1 / 15)


@pytest.mark.parametrize(
    ("shape", "oracle"),
    [
        ("sawtooth", signal.sawtooth),
        ("square", lambda angles: signal.square(angles, 0.3)),
        ("triangle", lambda angles: signal.sawtooth(angles, 0.5)),
    ],
)
def test_waves_equal_scipys_up_to_their_phase(draw, only, shape, oracle):
    plain = {"with_modulation": 0, "with_noise": 0, "with_trend": 0, "rising": 1, "duty_cycle": 0.3}
    shapes = only("waveform", "shape", shape)
    y = draw("waveform", 1, 64, waves=1, shape=shapes, amplitude=2, cycles=3, **plain)
    angles = 2 * np.pi * (3 * np.arange(64) / 64 + np.linspace(0, 1, 10_000)[:, None])
    assert abs(y - 2 * oracle(angles)).max(1).min() < 1e-3
