"""Gaps and the padding of a patch reach Moirai as outliers only where upstream is reproduced."""

import numpy as np
import pytest

from mixpick import load_forecaster, load_study

HIGH = 1000 + np.random.default_rng(0).normal(size=96).cumsum()


def outputs(folder, context, **settings):
    return load_forecaster(folder, {"context": 96, **settings}).outputs([context], 8, 32)


@pytest.mark.parametrize(("place", "neighbours"), [(0, [1]), (50, [49, 51]), (95, [94])])
def test_a_gap_is_read_as_the_mean_of_its_neighbours(saved, place, neighbours):
    gappy, filled = HIGH.copy(), HIGH.copy()
    gappy[place], filled[place] = np.nan, HIGH[neighbours].mean()
    found, expected = (outputs(saved["moirai"], context) for context in (gappy, filled))
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert np.abs(outputs(saved["moirai"], gappy, gaps="zero") - expected).max() > 0.1


@pytest.mark.parametrize("gaps", ["fill", "zero-on-gift-eval"])
def test_a_point_more_than_whole_patches_changes_nothing(saved, gaps):
    whole, longer = (outputs(saved["moirai"], HIGH[-n:], gaps=gaps) for n in (64, 65))
    np.testing.assert_array_equal(longer, whole)


@pytest.mark.parametrize("patch_size", [32, "auto"])
@pytest.mark.parametrize("length", [5, 45, 96])
def test_the_level_of_a_gappy_series_only_moves_its_forecast(saved, patch_size, length):
    forecaster = load_forecaster(saved["moirai"], {"context": 90, "patch_size": patch_size})
    context = np.where(np.arange(96) % 9 == 3, np.nan, HIGH)[-length:]
    low, high = (forecaster.predict([context + level], 8) for level in (-1000, 1e6))
    np.testing.assert_allclose(high - 1e6, low + 1000, rtol=1e-5)


@pytest.mark.parametrize("study", ["paper", "released", "quick"])
def test_studies_keep_upstreams_handling_and_its_key_on_gift_eval_alone(study):
    settings = load_study([study]).model("moirai").forecast
    first_release = {key: value for key, value in settings.plain().items() if key != "gaps"}
    assert settings.on("gift-eval").identity() == first_release
    for benchmark in ("embedded", "own", "sales.csv (frequency D)"):
        assert settings.on(benchmark).identity() == first_release | {"gaps": "fill"}
