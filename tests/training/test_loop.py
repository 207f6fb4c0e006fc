import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mixpick.corpus.manifest import Corpus
from mixpick.errors import MixpickError
from mixpick.models.registry import MODELS, load_forecaster, new_trainee
from mixpick.models.settings import TrainingSettings
from mixpick.training.batches import batches, rows_of_step
from mixpick.training.loop import Stepper, train
from mixpick.training.optimiser import Optimiser, learning_rate

CPU = torch.device("cpu")


@pytest.mark.parametrize("model", MODELS)
def test_a_model_learns_a_wave_and_records_its_run(model, tiny, waves, tmp_path):
    settings = tiny(model, steps=1000, batch=64, learning_rate=0.003)
    if model == "chronos":  # T5 is slow to learn which of many tokens is the newest.
        settings["network"] |= {"context": 4}
        settings["training"] |= {"dropout": 0}
    train(model, settings, waves, 42, tmp_path, device="cpu")
    wave = (3 + np.sin(np.arange(72) * np.pi / 4 + 1)).astype(np.float32)
    paths = load_forecaster(tmp_path / "model", {"samples": 200}).sample([wave[:64]], 8, seed=0)
    error = np.abs(np.median(paths[0], axis=0) - wave[64:]).mean()
    assert error < 0.25  # The best constant is off by 0.64.

    record = json.loads((tmp_path / "training.json").read_text())
    assert (record["windows_seen"], record["corpus"], record["skipped_steps"]) == (
        64_000,
        "waves",
        0,
    )
    assert record["loss"]["step"][-1] == 1000
    assert not list(tmp_path.glob("resume-*"))


@pytest.mark.parametrize("model", MODELS)
def test_the_seed_alone_decides_the_weights(model, tiny, waves, tmp_path):
    weights = []
    for index, seed in enumerate((42, 42, 43)):
        torch.manual_seed(index)
        train(model, tiny(model), waves, seed, tmp_path / str(index), device="cpu")
        weights.append((tmp_path / str(index) / "model" / "model.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]
    first, second = (
        next(new_trainee(model, tiny(model), s).network.parameters()) for s in (42, 43)
    )
    assert not torch.equal(first, second)
    assert list(rows_of_step(42, 0, 16, 50)) != list(rows_of_step(43, 0, 16, 50))


@given(st.integers(1, 40), st.integers(1, 100))
def test_each_pass_visits_every_window_once(windows, batch):
    rows = np.concatenate([rows_of_step(7, step, batch, windows) for step in range(2 * windows)])
    assert len(rows) == 2 * windows * batch
    assert (np.sort(rows.reshape(-1, windows)) == np.arange(windows)).all()


@pytest.mark.parametrize("decay", ["linear", "cosine"])
def test_updates_equal_torchs_adamw_on_transformers_schedule(decay):
    schedules = pytest.importorskip("transformers.optimization")
    settings = TrainingSettings(steps=20, batch=1, warmup_steps=5, decay=decay, weight_decay=0.1)
    ours, theirs = torch.nn.Linear(4, 3), torch.nn.Linear(4, 3)
    theirs.load_state_dict(ours.state_dict())
    optimiser = Optimiser(ours, settings, decays=lambda name: name == "weight")
    groups = [{"params": [theirs.weight]}, {"params": [theirs.bias], "weight_decay": 0}]
    adamw = torch.optim.AdamW(groups, lr=1e-3, weight_decay=0.1)
    schedule = schedules.get_scheduler(decay, adamw, 5, 20)
    for step, x in enumerate(torch.randn(20, 8, 4, generator=torch.Generator().manual_seed(0))):
        assert learning_rate(settings, step) == pytest.approx(schedule.get_last_lr()[0])
        for network in (ours, theirs):
            network(x * step / 4).square().mean().backward()
        assert optimiser.step(step, torch.tensor(0.0))
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1.0)
        adamw.step()
        schedule.step()
        adamw.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-6, rtol=0)


def spoil_steps(monkeypatch, steps):
    take_step = Stepper.__call__

    def spoiled(stepper, step, parts):
        if step in steps:
            parts = [part._replace(weight=part.weight * np.nan) for part in parts]
        return take_step(stepper, step, parts)

    monkeypatch.setattr(Stepper, "__call__", spoiled)


def test_one_bad_step_is_skipped_and_reported(tiny, waves, tmp_path, monkeypatch, caplog):
    spoil_steps(monkeypatch, {4})
    train("moirai", tiny("moirai"), waves, 42, tmp_path, device="cpu")
    assert "no update at step 5" in caplog.text
    assert json.loads((tmp_path / "training.json").read_text())["skipped_steps"] == 1
    assert np.isfinite(load_forecaster(tmp_path / "model").sample([np.ones(9)], 4, 0)).all()


def test_a_loss_that_stays_bad_stops_the_run(tiny, waves, tmp_path, monkeypatch):
    spoil_steps(monkeypatch, range(6, 99))
    with pytest.raises(MixpickError, match=r"moirai on waves, seed 42: .* since step 7"):
        train("moirai", tiny("moirai", steps=30), waves, 42, tmp_path, checkpoint_seconds=0)
    (checkpoint,) = tmp_path.glob("resume-*.pt")
    state = torch.load(checkpoint)
    assert len(state["history"]["losses"]) == 6
    assert all(tensor.isfinite().all() for tensor in state["network"].values())
    assert not (tmp_path / "model").exists()


def test_a_corpus_of_too_short_windows_is_refused_at_once(tiny, make_corpus, tmp_path):
    windows = np.full((5, 96), np.nan)
    windows[:, :6] = 1
    with pytest.raises(MixpickError, match=r"at least 9 points.* stubs has 6"):
        train("moirai", tiny("moirai"), make_corpus(windows, "stubs"), 42, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_the_compiled_step_trains_like_the_plain_one(model, tiny, waves):
    """The path that a GPU takes, with batches of changing shape."""
    settings = tiny(model, dropout=0) if model == "chronos" else tiny(model)
    curves = []
    for compiled in (False, True):
        trainee = new_trainee(model, settings, 42)
        stepper = Stepper(trainee, 42, CPU, compiled)
        feed = batches(trainee, Corpus(waves), 42, 16, range(5), CPU)
        curves.append([stepper(step, parts) for step, parts in enumerate(feed)])
    assert curves[1] == pytest.approx(curves[0], rel=1e-3)


@pytest.mark.parametrize("model", MODELS)
def test_bfloat16_autocast_changes_the_loss_only_slightly(model, tiny, waves, monkeypatch):
    """A GPU's precision and operations, on the CPU."""
    settings = tiny(model, dropout=0) if model == "chronos" else tiny(model)
    losses = []
    for like_a_gpu in (False, True):
        if like_a_gpu:
            monkeypatch.setattr("mixpick.models.devices.uses_bfloat16", lambda device: True)
            monkeypatch.setattr("mixpick.models.layers._EAGER_DEVICE", None)
        trainee = new_trainee(model, settings, 42)
        (parts,) = batches(trainee, Corpus(waves), 42, 16, range(1), CPU)
        losses.append(Stepper(trainee, 42, CPU, compiled=False)(0, parts))
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.02)
