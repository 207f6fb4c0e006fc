import json
import shutil

import numpy as np
import pytest

import mixpick
from mixpick.errors import MixpickError

pytestmark = pytest.mark.xdist_group("scout")  # One worker compiles the features and trains.

RNG = np.random.default_rng(1)
NOISE = RNG.normal(size=300)
WAVE = np.sin(np.arange(300) * np.pi / 4 + 1)
SERIES = WAVE + 0.1 * NOISE
AWKWARD = {
    "two points": np.array([1.0, 2.0]),
    "five points": np.array([3, 1, 4, 1, 5]),
    "huge": 1e300 * SERIES,
    "the ends of float64": np.finfo(float).max * np.sign(NOISE),
    "tiny": 1e-300 * SERIES,
    "ripples on a high level": 1e12 + SERIES,
    "an outlier": np.where(np.arange(300) == 270, 1e30, SERIES),
    "infinities": np.where(NOISE > 1.5, np.inf, SERIES),
    "mostly missing": np.where(NOISE > 1.3, SERIES, np.nan),
    "missing at the end": np.concatenate([SERIES, np.full(40, np.nan)]),
    "intermittent": RNG.poisson(0.15, 300).astype(np.float32),
    "a late start": np.concatenate([np.zeros(299), [7]]),
    "a line": np.arange(300.0),
    "growth": np.exp(np.arange(300) / 20),
}


def test_it_learns_a_wave_and_how_noisy_it_is(model, run):
    noisy = WAVE[:88] + 0.1 * np.random.default_rng(2).normal(size=(100, 88))
    deciles = model.predict(list(noisy[:, :56]), 32)
    assert abs(deciles[:, 4] - WAVE[56:88]).mean() < 0.15  # The best constant is off by 0.64.
    inside = (deciles[:, 0] < noisy[:, 56:]) & (noisy[:, 56:] < deciles[:, 8])
    assert 0.65 < inside.mean() < 0.95
    assert json.loads((run / "training.json").read_text())["skipped_steps"] == 0


@pytest.mark.parametrize(("factor", "shift"), [(1, 1e9), (1e-30, 0), (3e200, -7e203), (0.37, -5)])
def test_a_forecast_shifts_and_scales_with_its_series(model, factor, shift):
    contexts = [SERIES, NOISE.cumsum()[:41], AWKWARD["mostly missing"], 1.0 * (NOISE > 1)]
    moved = model.predict([factor * context + shift for context in contexts], 70)
    np.testing.assert_allclose((moved - shift) / factor, model.predict(contexts, 70), atol=2e-3)


def test_a_forecast_does_not_depend_on_its_batch_or_its_horizon(model):
    contexts = [SERIES[:37], *AWKWARD.values(), np.empty(0)]
    for context, together in zip(contexts, model.predict(contexts, 60), strict=True):
        (alone,) = model.predict([context], 20)
        tolerance = 1e-3 * np.ptp(alone / 2)
        np.testing.assert_allclose(alone / 2, together[:, :20] / 2, rtol=0, atol=tolerance)


def test_only_the_context_is_read_and_padding_is_no_part_of_it(model):
    older = np.concatenate([1e6 * NOISE, SERIES[-model.context :]])
    padded = np.concatenate([np.full(21, np.nan), SERIES[:30]])
    np.testing.assert_allclose(
        model.predict([older, padded], 9), model.predict([SERIES, SERIES[:30]], 9), atol=1e-5
    )


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_series_gets_ordered_deciles_near_its_values(model, name):
    context = AWKWARD[name]
    (deciles,) = model.predict([context], 120)
    assert np.isfinite(deciles).all()
    assert (deciles[1:] >= deciles[:-1]).all()
    known = context[np.isfinite(context)] / 64
    assert (abs(deciles[4, :4] / 64 - known[-1]) <= 5 * np.ptp(known)).all()


@pytest.mark.parametrize(
    ("context", "value"),
    [([0.1] * 50, 0.1), ([-3e250], -3e250), ([np.nan, 4, np.nan], 4), ([np.nan] * 9, 0), ([], 0)],
)
def test_a_series_without_two_values_stays_where_it_is(model, context, value):
    assert (model.predict([np.array(context)], 70) == value).all()


def test_any_horizon_and_any_number_of_series(model):
    assert model.predict([], 5).shape == (0, 9, 5)
    deciles = model.predict([SERIES], 2100)
    assert deciles.shape == (1, 9, 2100)
    assert abs(deciles[0, 4]).max() < 10


def test_non_negative_bounds_only_a_series_without_negative_values(run, model):
    falling = np.linspace(30, 0.01, 60) * abs(NOISE[:60]) ** 3
    contexts = [falling, falling - 1]
    free = model.predict(contexts, 60)
    bounded = mixpick.load_forecaster(run / "model", {"non_negative": True}).predict(contexts, 60)
    assert free[0].min() < 0
    np.testing.assert_array_equal(bounded, [np.maximum(free[0], 0), free[1]])


def test_widening_stretches_the_deciles_around_the_median(run, model):
    usual = model.predict([SERIES], 9)[0]
    wider = mixpick.load_forecaster(run / "model", {"widen": 1.5}).predict([SERIES], 9)[0]
    np.testing.assert_allclose(wider - usual[4], 1.5 * (usual - usual[4]), atol=1e-12)


def test_only_periods_bring_a_floor_and_a_longer_context(run, model, settings):
    helped = bool(settings["network"]["periods"])
    assert (model.predict([AWKWARD["intermittent"] - 3], 30).min() >= -3) == helped
    longer = mixpick.load_forecaster(run / "model", {"context": 2048})
    assert (model.context, longer.context) == (96, 2048 if helped else 96)
    assert np.array_equal(longer.predict([SERIES], 5), model.predict([SERIES], 5)) != helped


def test_a_checkpoint_of_a_later_format_is_refused(run, tmp_path):
    config = shutil.copytree(run / "model", tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format": 99}))
    with pytest.raises(MixpickError, match="format"):
        mixpick.load_forecaster(config.parent)
