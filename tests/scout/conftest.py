import numpy as np
import pytest

import mixpick
from mixpick.corpus.manifest import write_manifest
from mixpick.corpus.shards import write_shard
from mixpick.settings import merge


@pytest.fixture(scope="session", params=[0, 3], ids=["plain", "periods"])
def settings(request):
    network = {"periods": request.param, "width": 32, "patch": 8, "patches_read": 2}
    training = {"steps": 6, "batch": 8, "origins": 2, "leads": 4, "learning_rate": 0.01}
    return {"network": network | {"head_width": 16, "head_depth": 1}, "training": training}


@pytest.fixture(scope="session")
def windows():
    """Noisy waves of period 8 at many levels, a few of them padded, gappy, constant or empty."""
    rng = np.random.default_rng(0)
    phases = np.arange(96) * np.pi / 4 + rng.uniform(0, 2 * np.pi, (200, 1))
    values = np.sin(phases) + 0.1 * rng.normal(size=phases.shape) + rng.normal(0, 10, (200, 1))
    values[0, 30:], values[1, ::3], values[2], values[3] = np.nan, np.nan, 5, np.nan
    return values.astype(np.float32)


@pytest.fixture(scope="session")
def corpus(windows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_shard(folder / "waves.arrow", [windows], windows.shape[1], {"name": "waves"})
    write_manifest(folder / "waves.json", {"waves": 200}, {"waves": [folder / "waves.arrow"]})
    return folder / "waves.json"


@pytest.fixture(scope="session")
def run(settings, corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    longer = merge(settings, {"training": {"steps": 150, "batch": 16}})
    mixpick.train("scout", longer, corpus, 42, folder, device="cpu")
    return folder


@pytest.fixture(scope="session")
def model(run):
    return mixpick.load_forecaster(run / "model", device="cpu")
