import numpy as np
import pytest

from mixpick.corpus.manifest import write_manifest
from mixpick.corpus.shards import write_shard


@pytest.fixture
def make_corpus(tmp_path):
    def make(windows, name="waves"):
        shard, manifest = tmp_path / f"{name}.arrow", tmp_path / f"{name}.json"
        write_shard(shard, [windows], windows.shape[1], {"name": name})
        write_manifest(manifest, {name: len(windows)}, {name: [shard]})
        return manifest

    return make


@pytest.fixture
def waves(make_corpus):
    rng = np.random.default_rng(0)
    phases = np.arange(96) * np.pi / 4 + rng.uniform(0, 2 * np.pi, (50, 1))
    return make_corpus(3 + np.sin(phases) + 0.05 * rng.normal(size=phases.shape))


@pytest.fixture
def tiny():
    def settings(model, **training):
        network, own = {
            "chronos": (
                {"width": 32, "depth": 1, "heads": 2, "head_width": 16, "feed_forward": 32}
                | {"vocabulary": 64, "value_limit": 2, "context": 32, "horizon": 8},
                {"min_past": 16, "initial_scale": 1},
            ),
            "moirai": ({"width": 64, "depth": 1, "patch_sizes": [8]}, {"patch_sizes": [8]}),
        }[model]
        budget = {"steps": 12, "batch": 16, "warmup_steps": 2, "learning_rate": 0.01}
        return {"network": network, "training": budget | own | training}

    return settings
