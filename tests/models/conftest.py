import numpy as np
import pytest
import torch

from mixpick.models.registry import new_trainee

SMALL = {
    "chronos": {
        "network": {
            "width": 32,
            "depth": 2,
            "heads": 4,
            "head_width": 16,
            "feed_forward": 48,
            "vocabulary": 256,
            "context": 160,  # Past the 128 at which T5's relative positions saturate.
            "horizon": 20,
        },
        "training": {"steps": 1, "batch": 8, "dropout": 0, "initial_scale": 1, "min_past": 10},
    },
    "moirai": {
        "network": {"width": 128, "depth": 2, "patch_sizes": [8, 16, 32, 64]},
        "training": {"steps": 1, "warmup_steps": 0, "batch": 8, "patch_sizes": [16, 32]},
    },
}


@pytest.fixture(scope="session")
def small_trainee():
    def build(model, **training):
        settings = {**SMALL[model], "training": SMALL[model]["training"] | training}
        trainee = new_trainee(model, settings, seed=0)
        generator = torch.Generator().manual_seed(1)
        with torch.no_grad():  # Equal gains would hide a norm that is swapped for another.
            for name, parameter in trainee.network.named_parameters():
                if "norm" in name:
                    parameter.uniform_(0.5, 1.5, generator=generator)
        return trainee

    return build


@pytest.fixture(scope="session")
def saved(small_trainee, tmp_path_factory):
    folders = {model: tmp_path_factory.mktemp(model) for model in SMALL}
    for model, folder in folders.items():
        small_trainee(model).save(folder)
    return folders


@pytest.fixture
def windows():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(12, 256)).cumsum(axis=1) * rng.lognormal(size=(12, 1)) + 3
    values[rng.random(values.shape) < 0.05] = np.nan
    values[:, -1] = 1
    return values.astype(np.float32)


@pytest.fixture
def contexts(windows):
    """Long, short, gappy, and beginning with a gap longer than a patch."""
    late_start = windows[4, :120].copy()
    late_start[:50] = np.nan
    return [windows[0], windows[1, :48], windows[2, :2], windows[3, :101], late_start]
