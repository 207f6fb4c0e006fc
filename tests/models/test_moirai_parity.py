"""Moirai against uni2ts, on the same weights, in fp32."""

import numpy as np
import pytest
import torch
from scipy import stats

from mixpick.models.inference import newest_points
from mixpick.models.moirai import checkpoint, mixture
from mixpick.models.registry import load_forecaster, new_trainee
from mixpick.models.weights_file import to_upstream

upstream = pytest.importorskip("uni2ts.model.moirai", reason="needs the reference dependency group")
SMALL = {"training": {"steps": 2000}}
AS_UPSTREAM = {"gaps": "zero"}


@pytest.fixture(scope="module")
def module(saved):
    return upstream.MoiraiModule.from_pretrained(saved["moirai"], strict=True)


def as_one_packed_row(windows, crops):
    fields = {}
    for index, (start, size, context, predicted, _) in enumerate(zip(*crops, strict=True)):
        count = context + predicted
        values = np.full((count, 64), np.nan, np.float32)
        values[:, :size] = windows.ravel()[start : start + count * size].reshape(count, size)
        crop = {
            "target": np.nan_to_num(values),
            "observed_mask": ~np.isnan(values),
            "sample_id": np.full(count, index + 1),
            "time_id": np.arange(count),
            "variate_id": np.full(count, 7),
            "prediction_mask": np.arange(count) >= context,
            "patch_size": np.full(count, size),
        }
        for key, value in crop.items():
            fields.setdefault(key, []).append(value)
    return {key: torch.tensor(np.concatenate(values))[None] for key, values in fields.items()}


@pytest.mark.parametrize("memory", [1, 2**40])
def test_loss_and_gradients_match_however_the_step_is_split(small_trainee, module, windows, memory):
    from uni2ts.loss.packed import PackedNLLLoss

    trainee = small_trainee("moirai")
    parts = trainee.cut(windows, np.random.default_rng(3), memory)
    assert len(parts) == (len(windows) if memory == 1 else 1)
    loss = sum(map(trainee.loss, parts))
    loss.backward()

    row = as_one_packed_row(windows, trainee.choose_crops(windows, np.random.default_rng(3)))
    module.zero_grad()
    scored = {key: row[key] for key in row.keys() - {"time_id", "patch_size"}}
    expected = PackedNLLLoss()(pred=module(**row), **scored)
    expected.backward()

    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    ours = {name: p.grad for name, p in trainee.network.named_parameters() if p.requires_grad}
    ours = to_upstream(ours, checkpoint.layout(2))
    for name, parameter in module.named_parameters():
        if "var_attn_bias" in name:
            assert parameter.grad.abs().max() < 1e-6
        else:
            error = (ours[name] - parameter.grad).abs().max()
            assert error <= 1e-4 * parameter.grad.abs().max(), name


def upstream_inputs(contexts, width):
    past = torch.tensor(newest_points(contexts, width))[..., None]
    is_pad = torch.tensor([[point < width - len(c) for point in range(width)] for c in contexts])
    return past.nan_to_num(), ~past.isnan(), is_pad


def upstream_forecast(module, horizon, context, size, samples=20):
    return upstream.MoiraiForecast(horizon, 1, 0, 0, context, None, module, size, samples)


@pytest.mark.parametrize("size", [8, 32, 64])
@torch.no_grad()
def test_predictive_densities_match(saved, module, contexts, size):
    contexts = [*contexts, np.full(50, np.nan, np.float32)]
    forecaster = load_forecaster(
        saved["moirai"], {"context": 150, "patch_size": size, **AS_UPSTREAM}
    )
    outputs = torch.tensor(forecaster.outputs(contexts, 70, size)).transpose(0, 1)
    raw, mean, deviation = outputs[:12].float(), outputs[12], outputs[13]
    z = torch.randn(mean.shape, generator=torch.Generator().manual_seed(0))
    ours = mixture.log_density(raw, z) - deviation.log()

    theirs = upstream_forecast(module, 70, 150, size)._get_distr(
        size, *upstream_inputs(contexts, 150)
    )
    tokens = -(-70 // size)
    future = torch.nn.functional.pad((mean + z * deviation).float(), (0, tokens * size - 70))
    values = torch.zeros(theirs.batch_shape)
    values[:, -tokens:, :size] = future.view(-1, tokens, size)
    expected = theirs.log_prob(values)[:, -tokens:, :size].flatten(1)[:, :70]
    # Next to the narrow normal's mean, the density turns on the last bit of its argument.
    smooth = (z - raw[7]).abs() > 0.01
    torch.testing.assert_close(ours.float()[smooth], expected[smooth], atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_automatic_patch_size_scores_match(saved, module, contexts):
    forecaster = load_forecaster(
        saved["moirai"], {"context": 150, "patch_size": "auto", **AS_UPSTREAM}
    )
    theirs = upstream_forecast(module, 40, 150, "auto")
    expected = [theirs._val_loss(size, *upstream_inputs(contexts, 190)) for size in (8, 16, 32, 64)]
    np.testing.assert_allclose(forecaster.misfits(contexts, 40), np.array(expected), rtol=1e-4)


@pytest.mark.parametrize("size", [16, "auto"])
@torch.no_grad()
def test_samples_follow_upstreams_distribution(saved, module, contexts, size):
    settings = {"context": 64, "patch_size": size, "samples": 1000, **AS_UPSTREAM}
    forecaster = load_forecaster(saved["moirai"], settings)
    ours = np.hstack([forecaster.sample(contexts[:2], 4, seed) for seed in (0, 1)])
    theirs = upstream_forecast(module, 4, 64, size, samples=2000)
    torch.manual_seed(0)
    theirs = theirs(*upstream_inputs(contexts[:2], theirs.past_length)).numpy()
    assert stats.ks_2samp(ours.round(2), theirs.round(2), axis=1).pvalue.min() > 1e-4


def test_small_has_the_published_size_and_upstreams_initialisation_and_decay(module):
    trainee = new_trainee("moirai", SMALL, seed=0)
    parameters = dict(trainee.network.named_parameters())
    assert sum(p.numel() for p in parameters.values()) == 13_827_528
    assert sum(p.numel() for name, p in parameters.items() if trainee.decays(name)) == 13_811_712
    torch.manual_seed(0)
    fresh = upstream.MoiraiModule(module.distr_output, 384, 6, (8, 16, 32, 64, 128), 512, 0, 0)
    ours = to_upstream(trainee.network.state_dict(), checkpoint.layout(6))
    for name, theirs in fresh.named_parameters():
        noise = 5 / theirs.count_nonzero().item() ** 0.5
        assert ours[name].norm().item() == pytest.approx(theirs.norm().item(), rel=noise), name
        assert ((ours[name] == 0) != (theirs == 0)).sum() <= 1, name  # A draw can be exactly 0.


@pytest.mark.parametrize("length", [1024, 300])
def test_crops_are_drawn_as_uni2ts_draws_them(length):
    from uni2ts.transform import GetPatchSize, MaskedPrediction, PatchCrop
    from uni2ts.transform.patch import FixedPatchSizeConstraints

    hourly = GetPatchSize(2, patch_size_constraints=FixedPatchSizeConstraints(32, 64))
    cut, mask = hourly + PatchCrop(2, 512), MaskedPrediction(0.15, 0.5)
    np.random.seed(0)  # noqa: NPY002 (uni2ts draws from the global state)
    theirs = []
    for _ in range(8000):
        entry = cut({"target": [np.arange(length)], "freq": "H"})
        (crop,), size = entry["target"], entry["patch_size"]
        predicted = mask({"target": np.zeros((1, len(crop) // size))})["prediction_mask"].sum()
        theirs.append((crop[0], size, len(crop) // size - predicted, predicted))

    windows = np.zeros((8000, 1024), np.float32)
    windows[:, length:] = np.nan
    trainee = new_trainee("moirai", {**SMALL, "network": {"width": 64, "depth": 1}}, seed=0)
    crops = trainee.choose_crops(windows, np.random.default_rng(0))
    ours = (crops.start % 1024, crops.patch_size, crops.context_tokens, crops.predicted_tokens)
    for found, expected in zip(ours, np.transpose(theirs), strict=True):
        assert stats.ks_2samp(found, expected).pvalue > 1e-3


def test_a_checkpoint_saved_by_upstream_loads(saved, module, contexts, tmp_path):
    module.save_pretrained(tmp_path)
    ours, theirs = (load_forecaster(f).sample(contexts, 5, 0) for f in (saved["moirai"], tmp_path))
    np.testing.assert_array_equal(ours, theirs)
