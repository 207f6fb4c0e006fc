import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from mixpick.errors import MixpickError
from mixpick.models.chronos.tokens import END, MISSING
from mixpick.models.inference import MOST_ROWS, in_batches
from mixpick.models.moirai import mixture, sampling
from mixpick.models.registry import load_forecaster

MODELS = ("chronos", "moirai")  # Scout draws no paths, and has tests/scout.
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
@pytest.mark.parametrize("kind", AWKWARD)
def test_an_awkward_series_does_not_change_the_forecasts_of_others(saved, contexts, model, kind):
    forecaster = load_forecaster(saved[model])
    beside_noise, beside_awkward = (
        [*contexts, last.astype(np.float32)] for last in (NOISE, AWKWARD[kind])
    )
    if model == "chronos":
        expected, found = (forecaster.sample(x, 4, seed=0) for x in (beside_noise, beside_awkward))
    else:  # Moirai's draws share one random stream, so its distributions are compared.
        expected, found = (forecaster.outputs(x, 4, 32) for x in (beside_noise, beside_awkward))
    np.testing.assert_allclose(found[:-1], expected[:-1], atol=1e-5, rtol=1e-5)


def test_with_nothing_observed_moirai_forecasts_about_zero_and_chronos_its_prior(saved):
    nothing = np.full(50, np.nan, np.float32)
    moirai, chronos = (load_forecaster(saved[model]) for model in ("moirai", "chronos"))
    assert np.abs(np.median(moirai.sample([nothing], 8, seed=0), axis=1)).max() < 0.01
    prior = chronos.sample([nothing[:0]], 8, seed=0)
    np.testing.assert_array_equal(chronos.sample([nothing], 8, seed=0), prior)
    assert np.abs(prior).max() <= 15


def test_chronos_learns_only_the_end_token_from_a_target_that_is_missing(small_trainee, windows):
    trainee = small_trainee("chronos")
    past, future = windows[:3, :160].copy(), windows[:3, 160:180].copy()
    past[2], future[1:] = np.nan, np.nan

    def summed_loss(rows):
        trainee.split = lambda windows, rng: (past[rows], future[rows])
        (part,) = trainee.cut(windows, None, 2**30)
        return (trainee.loss(part) / part.weight).item(), part

    (alone, _), (_, blank), (together, part) = map(summed_loss, ([0], [1], [0, 1, 2]))
    assert blank.labels.tolist() == [[*[MISSING] * 20, END]]
    ending = trainee.network(blank.context, blank.labels)[0, -1].log_softmax(0)[END].item()
    assert together == pytest.approx(alone - ending, rel=1e-5)
    assert 1 / part.weight.item() == pytest.approx(np.isfinite(future).sum() + 2)


def test_moirai_learns_nothing_from_a_target_that_is_missing(small_trainee, windows):
    trainee = small_trainee("moirai")
    (part,) = trainee.cut(windows, np.random.default_rng(0), 2**30)
    whole = trainee.network.crop_losses(part)
    for patches in part.predicted:
        patches.values[patches.crop == 3] = np.nan
    losses = trainee.network.crop_losses(part)
    assert whole[3] != 0 == losses[3]
    others = torch.arange(len(windows)) != 3
    torch.testing.assert_close(losses[others], whole[others])
    losses[3].backward()
    assert not any(p.grad.any() for p in trainee.network.parameters() if p.grad is not None)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("points", [2, 48])
def test_the_padding_of_a_short_series_is_masked(saved, model, points):
    forecaster = load_forecaster(saved[model], {"samples": 5})
    short, long = NOISE[:points].astype(np.float32), NOISE.astype(np.float32)
    if model == "chronos":  # Beside a long series, the short one's padding is computed.
        alone, padded = (forecaster.sample(x, 8, seed=0)[0] for x in ([short], [short, long]))
    else:
        alone, padded = (forecaster.outputs(x, 8, 32)[0] for x in ([short], [short, long]))
        assert alone[12, 0] == pytest.approx(np.pad(short, (30, 0), "edge")[-32:].mean(dtype=float))
    np.testing.assert_allclose(padded, alone, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_only_the_newest_points_are_read(saved, model):
    forecaster = load_forecaster(saved[model])
    long = np.random.default_rng(0).normal(size=4000).astype(np.float32)
    whole, cut = (forecaster.sample([c], 8, seed=0) for c in (long, long[-forecaster.context :]))
    np.testing.assert_array_equal(whole, cut)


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


def test_a_series_that_fits_in_no_batch_is_a_clear_error():
    def work(rows):
        raise torch.OutOfMemoryError

    with pytest.raises(MixpickError, match="even one series"):
        in_batches(work, np.arange(4), size=4)


def test_no_batch_exceeds_what_cuda_can_launch():
    sizes = in_batches(lambda rows: np.full(len(rows), len(rows)), np.arange(70_000), size=10**6)
    assert sizes.max() == MOST_ROWS < 2**16


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("output", range(mixture.OUTPUTS))
def test_any_broken_output_of_moirai_spoils_its_own_point_alone(output, value):
    raw = torch.zeros(mixture.OUTPUTS, 3)
    raw[output, 1] = value
    draws = sampling.sample(raw, paths=100)
    assert draws[:, 1].isnan().all()
    assert draws[:, [0, 2]].isfinite().all()


@pytest.mark.parametrize("model", MODELS)
def test_broken_weights_never_pass_for_a_forecast(small_trainee, contexts, model, tmp_path):
    small_trainee(model).save(tmp_path)
    path = tmp_path / "model.safetensors"
    save_file({name: tensor * np.nan for name, tensor in load_file(path).items()}, path)
    assert np.isnan(load_forecaster(tmp_path).sample(contexts, 4, seed=0)).all()

    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(MixpickError, match=r"cannot load .*model\.safetensors"):
        load_forecaster(tmp_path)
