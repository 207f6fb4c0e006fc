"""Scaling and unscaling, against NumPy in float64."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from mixpick.models.chronos import tokens
from mixpick.models.chronos.settings import ChronosNetwork
from mixpick.models.own import forecasting as own
from mixpick.models.registry import load_forecaster

MODELS = ("chronos", "moirai")  # Scout draws no paths, and has tests/scout.
MINI = ChronosNetwork()
CENTRES = np.linspace(-15, 15, 4093)
NOISE = np.random.default_rng(0).normal(size=100)
SWING = np.round(100 * NOISE).astype(np.float32)
SERIES = {
    "zeros": np.zeros(100, np.float32),
    "sevens": np.full(100, 7, np.float32),
    "huge": (1e20 * NOISE).astype(np.float32),
    "a swing on a high level": SWING + np.float32(1e6),
}
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("kind", SERIES)
def test_chronos_returns_the_nearest_bin_centre(kind):
    values = SERIES[kind][None]
    exact = values.astype(float)
    expected_scale = np.abs(exact).mean() or 1
    scale = tokens.scales(values)
    assert scale.item() == pytest.approx(expected_scale, rel=1e-12)
    nearest = CENTRES[np.abs(exact[..., None] / expected_scale - CENTRES).argmin(-1)]
    decoded = tokens.decode(tokens.encode(values, scale, MINI)[:, :-1], scale, MINI)
    np.testing.assert_allclose(decoded, nearest * expected_scale, rtol=1e-7, atol=1e-12)
    assert np.abs(decoded - exact).max() <= 0.0037 * expected_scale


def test_each_bin_centre_has_its_own_token_and_outliers_stay_in_the_vocabulary():
    values, unit = np.array([[*CENTRES, 1e22, -1e22]], np.float32), np.ones((1, 1))
    encoded = tokens.encode(values, unit, MINI)
    assert encoded[0].tolist() == [*range(3, 4096), 4095, 3, tokens.END]
    np.testing.assert_allclose(tokens.decode(encoded, unit, MINI)[0, :4093], CENTRES, atol=1e-6)


@pytest.mark.parametrize("kind", SERIES)
@pytest.mark.parametrize(("gaps", "read"), [("zero", 100), ("fill", 96)])
def test_moirai_scales_by_the_mean_and_deviation(saved, kind, gaps, read):
    exact = SERIES[kind][-read:].astype(float)
    outputs = load_forecaster(saved["moirai"], {"gaps": gaps}).outputs([SERIES[kind]], 1, 32)
    expected = [exact.mean(), np.sqrt(exact.var(ddof=1) + 1e-5)]
    assert outputs[0, 12:, 0].tolist() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("level", [0, 7])
def test_moirai_forecasts_a_constant_as_itself(saved, level):
    paths = load_forecaster(saved["moirai"]).sample([np.full(100, level, np.float32)], 8, seed=0)
    np.testing.assert_allclose(np.median(paths, axis=1), level, atol=0.01)


@pytest.mark.parametrize("model", MODELS)
def test_huge_values_are_forecast_as_small_ones_in_another_unit(saved, model):
    forecaster, unit = load_forecaster(saved[model]), np.float32(2**60)
    small, huge = (forecaster.sample([series], 8, seed=0) for series in (SWING, SWING * unit))
    np.testing.assert_allclose(huge / unit, small, rtol=1e-4, atol=1e-2)


def test_a_small_swing_on_a_high_level_survives_in_moirais_forecast(saved):
    forecaster = load_forecaster(saved["moirai"])
    low, high = (forecaster.sample([SWING + level], 8, seed=0) for level in (0, 1e6))
    # float32 steps by 1/16 there.
    np.testing.assert_allclose(high - 1e6, low, atol=0.07, rtol=1e-5)


def test_float64_keeps_a_swing_that_float32_would_lose(saved):
    forecaster, swing = load_forecaster(saved["moirai"]), SWING.astype(float)
    low, high = (forecaster.predict([swing + level], 8) for level in (0, 5e9))
    np.testing.assert_allclose(high - 5e9, low, atol=1e-3, rtol=1e-5)


def test_a_small_swing_on_a_high_level_survives_in_moirais_bfloat16_loss(small_trainee):
    trainee = small_trainee("moirai")

    def loss(windows):
        (part,) = trainee.cut(np.tile(windows, (8, 1)), np.random.default_rng(0), 2**30)
        with torch.autocast("cpu", torch.bfloat16):
            return trainee.loss(part).item()

    level = np.float32(1e6)
    assert loss(SWING + level) == pytest.approx(loss(SWING), rel=1e-6)
    assert loss(SWING[::-1] + level) != pytest.approx(loss(SWING), rel=1e-3)


def test_chronos_unscales_in_full_precision_under_bfloat16(saved, monkeypatch):
    monkeypatch.setattr("mixpick.models.devices.uses_bfloat16", lambda device: True)
    monkeypatch.setattr("mixpick.models.layers._EAGER_DEVICE", None)
    series = SERIES["a swing on a high level"]
    paths = load_forecaster(saved["chronos"]).sample([series], 8, seed=0)
    centres = np.linspace(-15, 15, 253) * series.mean(dtype=float)
    assert np.abs(paths[..., None] - centres).min(-1).max() <= 0.5  # bf16 steps by 4,096 there.


def test_a_users_model_gets_a_swing_that_float32_would_lose(monkeypatch, tmp_path):
    seen = []

    class Repeating(torch.nn.Module):
        def forecast(self, past, horizon, samples):
            seen.append(past)
            return past[:, None, -horizon:].expand(-1, samples, -1)

    described = SimpleNamespace(context=100, implementation="repeating")
    monkeypatch.setattr(own, "restore", lambda folder: (Repeating(), described))
    contexts = [SWING.astype(float) + level for level in (1000, 5e9)]
    deciles = own.OwnForecaster(tmp_path, {}, "cpu").predict(contexts, 8)
    np.testing.assert_array_equal(deciles[:, 4], [context[-8:] for context in contexts])
    assert seen[0].dtype == torch.float32
    np.testing.assert_array_equal(seen[0][0], contexts[0])
