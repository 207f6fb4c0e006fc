"""A size that no machine could serve is refused before anything is allocated."""

import numpy as np
import pytest

from mixpick.errors import MixpickError
from mixpick.models.chronos.settings import ChronosNetwork, ChronosSettings
from mixpick.models.moirai.settings import MoiraiNetwork, MoiraiSettings
from mixpick.models.registry import load_forecaster
from mixpick.settings import merge


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (ChronosSettings, {"network": {"width": 65_536}}, "weights.* limit is 2,000,000,000"),
        (MoiraiSettings, {"network": {"width": 65_536}}, "weights.* limit is 2,000,000,000"),
        (ChronosSettings, {"network": {"context": 8192}}, "is 8,256, .* at most 5,792"),
        (ChronosSettings, {"network": {"horizon": 8192}}, "is 8,704, .* at most 5,792"),
        (ChronosSettings, {"training": {"dropout": 0.999999}}, "training.dropout"),
        (ChronosSettings, {"forecast": {"temperature": 1e-300}}, "forecast.temperature"),
        (ChronosSettings, {"forecast": {"samples": 1001}}, "forecast.samples"),
        (MoiraiSettings, {"forecast": {"context": 16_385}}, "forecast.context"),
        (
            MoiraiSettings,
            {
                "network": {"patch_sizes": [2, 32, 64]},
                "forecast": {"context": 8192, "patch_size": "auto"},
            },
            "at most 8,192 points",
        ),
    ],
)
def test_settings_past_a_limit_are_refused(model, settings, message):
    with pytest.raises(MixpickError, match=message):
        model.parse(merge({"training": {"steps": 2000}}, settings))


def test_the_largest_published_sizes_are_within_the_limits():
    chronos = ChronosNetwork(width=1024, depth=24, heads=16, feed_forward=4096)
    assert chronos.parameters() == pytest.approx(710e6, rel=0.01)
    assert MoiraiNetwork(width=1024, depth=24).parameters() == pytest.approx(311e6, rel=0.01)


@pytest.mark.parametrize("size", [8, "auto"])
def test_moirai_refuses_a_horizon_of_too_many_patches(saved, size):
    forecaster = load_forecaster(saved["moirai"], {"patch_size": size})
    with pytest.raises(MixpickError, match="at most 32,768 points together"):
        forecaster.sample([np.ones(9, np.float32)], 10**6, seed=0)
