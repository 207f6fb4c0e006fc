"""Chronos against chronos-forecasting and transformers, on the same weights, in fp32."""

import numpy as np
import pytest
import torch
from scipy import stats

from mixpick.errors import MixpickError
from mixpick.models.chronos import checkpoint, tokens
from mixpick.models.chronos.forecasting import Decoding
from mixpick.models.chronos.settings import ChronosNetwork
from mixpick.models.inference import newest_points
from mixpick.models.registry import load_forecaster, new_trainee
from mixpick.models.weights_file import to_upstream

chronos = pytest.importorskip("chronos", reason="needs the reference dependency group")
MINI = {"training": {"steps": 1}}


@pytest.fixture(scope="module")
def pipeline(saved):
    return chronos.ChronosPipeline.from_pretrained(saved["chronos"])


@pytest.mark.parametrize("memory", [1, 2**40])
def test_loss_and_gradients_match_however_the_step_is_split(
    small_trainee, pipeline, windows, memory
):
    trainee = small_trainee("chronos")
    parts = trainee.cut(windows, np.random.default_rng(3), memory)
    assert len(parts) == (len(windows) if memory == 1 else 1)
    loss = sum(map(trainee.loss, parts))
    loss.backward()

    past, future = map(torch.tensor, trainee.split(windows, np.random.default_rng(3)))
    ids, mask, scale = pipeline.tokenizer.context_input_transform(past)
    labels, labelled = pipeline.tokenizer.label_input_transform(future, scale)
    upstream = pipeline.model.model
    upstream.zero_grad()
    expected = upstream(
        input_ids=ids, attention_mask=mask, labels=labels.where(labelled, -100)
    ).loss
    expected.backward()

    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    ours = {name: p.grad for name, p in trainee.network.named_parameters()}
    ours = to_upstream(ours, checkpoint.layout(2))
    theirs = dict(upstream.named_parameters())
    assert ours.keys() == theirs.keys()
    for name, parameter in theirs.items():
        assert (ours[name] - parameter.grad).abs().max() <= 1e-4 * parameter.grad.abs().max(), name


@torch.no_grad()
def test_dropout_acts_wherever_upstreams_does(small_trainee, windows, tmp_path, monkeypatch):
    """Both draw the same masks only if they drop the same tensors in the same order."""
    trainee = small_trainee("chronos", dropout=0.3)
    trainee.save(tmp_path)
    upstream = chronos.ChronosPipeline.from_pretrained(tmp_path).model.model.train()
    upstream.set_attn_implementation("eager")
    for stack in (upstream.encoder, upstream.decoder):
        stack.set_attn_implementation("eager")
    monkeypatch.setattr("mixpick.models.chronos.network.dropout", torch.nn.functional.dropout)
    (part,) = trainee.cut(windows, np.random.default_rng(0), 2**40)
    torch.manual_seed(0)
    ours = trainee.loss(part)
    torch.manual_seed(0)
    labels = part.labels.where(part.labels != 0, -100)
    theirs = upstream(input_ids=part.context, attention_mask=part.context != 0, labels=labels)
    assert ours.item() == pytest.approx(theirs.loss.item(), rel=1e-5)


@torch.no_grad()
def test_cached_next_token_logits_match(saved, pipeline, contexts):
    ids, mask, _ = pipeline.tokenizer.context_input_transform(
        torch.tensor(newest_points(contexts, 160))
    )
    paths = torch.randint(3, 256, (len(ids), 3, 20), generator=torch.Generator().manual_seed(0))
    paths[..., 0] = 0
    decoding = Decoding(checkpoint.load(saved["chronos"]), ids, paths=3, steps=20)
    ours = torch.stack([decoding.next_logits(paths[..., step]) for step in range(20)], dim=2)
    for path in range(3):
        theirs = pipeline.model.model(
            input_ids=ids, attention_mask=mask, decoder_input_ids=paths[:, path]
        )
        torch.testing.assert_close(ours[:, path], theirs.logits, atol=1e-4, rtol=0)


def test_greedy_forecast_past_the_trained_horizon_matches(saved, pipeline, contexts):
    ours = load_forecaster(saved["chronos"], {"samples": 2, "top_k": 1}).sample(
        contexts, 45, seed=0
    )
    theirs = pipeline.predict(list(map(torch.tensor, contexts)), 45, num_samples=2, top_k=1)
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4)


def test_samples_follow_upstreams_distribution(saved, pipeline, contexts):
    settings = {"top_k": 8, "temperature": 0.7}
    forecaster = load_forecaster(saved["chronos"], {"samples": 1000, **settings})
    ours = np.concatenate(forecaster.sample(contexts[1:2] * 3, 3, seed=0))
    torch.manual_seed(0)
    theirs = pipeline.predict(torch.tensor(contexts[1]), 3, num_samples=3000, **settings)[0].numpy()
    assert len(np.unique(ours[:, 0])) == 8
    for step in range(3):
        assert stats.ks_2samp(ours[:, step].round(3), theirs[:, step].round(3)).pvalue > 1e-3


def test_tokens_match_and_bin_centres_survive(pipeline):
    net = ChronosNetwork(vocabulary=256)
    centres = pipeline.tokenizer.centers.numpy()
    values = np.array([[*centres, *(centres + 0.05), 1e22, -1e19, np.nan]], np.float32)
    ours = tokens.encode(values, np.ones((1, 1)), net)[:, :-1]
    theirs, _, _ = pipeline.tokenizer._input_transform(torch.tensor(values), torch.ones(1))
    np.testing.assert_array_equal(ours, theirs)
    decoded = tokens.decode(ours[:, : len(centres)], np.ones((1, 1)), net)
    np.testing.assert_allclose(decoded[0], centres, atol=1e-5)


def test_mini_has_the_published_size_and_upstreams_initialisation(tmp_path):
    from transformers import AutoConfig, T5ForConditionalGeneration

    trainee = new_trainee("chronos", MINI, seed=0)
    assert sum(p.numel() for p in trainee.network.parameters()) == 20_456_192
    trainee.save(tmp_path)
    torch.manual_seed(0)
    fresh = T5ForConditionalGeneration(AutoConfig.from_pretrained(tmp_path))
    ours = to_upstream(trainee.network.state_dict(), checkpoint.layout(4))
    for name, theirs in fresh.named_parameters():
        noise = 5 / theirs.numel() ** 0.5
        assert ours[name].norm().item() == pytest.approx(theirs.norm().item(), rel=noise), name


def test_examples_are_split_as_gluonts_splits_them():
    from gluonts.transform import ExpectedNumInstanceSampler

    trainee = new_trainee("chronos", {**MINI, "network": {"depth": 1}}, seed=0)
    ramps = np.tile(np.arange(1024, dtype=np.float32), (6000, 1))
    past, future = trainee.split(ramps, np.random.default_rng(0))
    splits = np.nanmax(future - np.arange(64), axis=1)
    np.random.seed(0)  # noqa: NPY002 (GluonTS draws from the global state)
    sampler = ExpectedNumInstanceSampler(
        num_instances=1, min_instances=1, min_past=60, min_future=64
    )
    theirs = np.concatenate([sampler(ramp) for ramp in ramps])
    assert (splits.min(), splits.max()) == (theirs.min(), theirs.max()) == (60, 960)
    assert stats.ks_2samp(splits, theirs).pvalue > 1e-3
    np.testing.assert_array_equal(np.nanmax(past + np.arange(512, 0, -1), axis=1), splits)
    dropped = np.isnan(past[splits >= 512]).mean(axis=1)
    assert np.quantile(dropped, [0.25, 0.5, 0.75]) == pytest.approx([0.05, 0.1, 0.15], abs=0.006)


def test_a_checkpoint_saved_by_upstream_loads(saved, pipeline, contexts, tmp_path):
    pipeline.model.model.save_pretrained(tmp_path)
    ours, theirs = (load_forecaster(f).sample(contexts, 5, 0) for f in (saved["chronos"], tmp_path))
    np.testing.assert_array_equal(ours, theirs)

    config = tmp_path / "config.json"
    config.write_text(config.read_text().replace('"relu"', '"gated-gelu"'))
    with pytest.raises(MixpickError, match="feed_forward_proj = 'gated-gelu'"):
        load_forecaster(tmp_path)
