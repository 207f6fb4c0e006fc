import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from mixpick.errors import MixpickError
from mixpick.models.inference import in_batches
from mixpick.models.registry import MODELS, load_forecaster

NOISE = np.random.default_rng(0).normal(size=256)
AWKWARD = {
    "zeros": np.zeros(256),
    "sevens": np.full(256, 7.0),
    "nothing observed": np.full(256, np.nan),
    "two points": np.r_[1.0, 2.0, np.full(254, np.nan)],
    "huge": 1e20 * NOISE,
    "near the float32 limit": 3e38 * np.tanh(NOISE),
    "tiny": 1e-42 * NOISE,
    "huge and constant, with gaps": np.where(NOISE > 1, np.nan, 1e30),
    "huge jump after a flat start": np.r_[np.zeros(128), np.full(128, 1e30)],
    "infinite": np.where(NOISE > 1, np.inf, NOISE),
}
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_training_gives_a_finite_loss_and_gradient(small_trainee, windows, model, kind):
    trainee = small_trainee(model)
    batch = np.vstack([np.tile(AWKWARD[kind], (30, 1)), windows[:1]]).astype(np.float32)
    loss = sum(map(trainee.loss, trainee.cut(batch, np.random.default_rng(0), 2**30)))
    loss.backward()
    assert loss.isfinite()
    assert torch.nn.utils.clip_grad_norm_(trainee.network.parameters(), 1).isfinite()


@pytest.mark.parametrize("model", MODELS)
def test_forecasts_are_finite_and_complete(saved, model):
    contexts = [series.astype(np.float32) for series in AWKWARD.values()]
    contexts += [np.ones(length, np.float32) for length in (0, 1, 2, 48, 4000)]
    paths = load_forecaster(saved[model]).sample(contexts, 65, seed=0)
    assert paths.shape == (len(contexts), 20, 65)
    assert np.isfinite(paths).all()


@pytest.mark.parametrize("model", MODELS)
def test_only_the_newest_points_are_read(saved, model):
    forecaster = load_forecaster(saved[model])
    long = np.random.default_rng(0).normal(size=4000).astype(np.float32)
    whole, cut = (forecaster.sample([c], 8, seed=0) for c in (long, long[-forecaster.context :]))
    np.testing.assert_array_equal(whole, cut)


def test_a_small_swing_on_a_high_level_survives_moirais_scaling(saved):
    swing = np.round(100 * NOISE).astype(np.float32)
    low, high = (
        load_forecaster(saved["moirai"]).sample([swing + level], 8, 0) for level in (0, 1e6)
    )
    np.testing.assert_allclose(
        high - 1e6, low, atol=0.07, rtol=1e-5
    )  # float32 steps by 1/16 there.


@pytest.mark.parametrize("model", MODELS)
def test_forecasts_depend_on_the_seed_and_not_on_the_memory(saved, contexts, model, monkeypatch):
    forecaster = load_forecaster(saved[model])
    together = forecaster.sample(contexts, 10, seed=1)
    assert not np.allclose(forecaster.sample(contexts, 10, seed=2), together)
    monkeypatch.setattr("mixpick.models.devices._CPU_WORKING_MEMORY", 1)
    np.testing.assert_allclose(
        forecaster.sample(contexts, 10, seed=1), together, atol=1e-4, rtol=1e-4
    )


def test_batches_shrink_when_memory_runs_out_and_keep_the_order():
    def work(rows):
        if len(rows) > 3:
            raise torch.OutOfMemoryError
        return rows * 10

    order = np.random.default_rng(0).permutation(20)
    np.testing.assert_array_equal(in_batches(work, order, size=16), np.arange(20) * 10)


@pytest.mark.parametrize("model", MODELS)
def test_broken_weights_never_pass_for_a_forecast(small_trainee, contexts, model, tmp_path):
    small_trainee(model).save(tmp_path)
    path = tmp_path / "model.safetensors"
    save_file({name: tensor * np.nan for name, tensor in load_file(path).items()}, path)
    assert np.isnan(load_forecaster(tmp_path).sample(contexts, 4, seed=0)).all()

    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(MixpickError, match=r"cannot load .*model\.safetensors"):
        load_forecaster(tmp_path)
