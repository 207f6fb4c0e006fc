import copy
import json
import threading
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mixpick.corpus.manifest import Corpus
from mixpick.errors import MixpickError
from mixpick.models.batching import map_tensors
from mixpick.models.registry import load_forecaster, new_trainee
from mixpick.models.settings import TrainingSettings
from mixpick.settings import merge
from mixpick.training.batches import batches, made_ahead, rows_of_step
from mixpick.training.loop import Stepper, train
from mixpick.training.optimiser import Optimiser, learning_rate

MODELS = ("chronos", "moirai")  # Scout draws no paths, and has tests/scout.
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


@pytest.mark.parametrize("model", MODELS)
def test_a_second_pass_cuts_new_examples(model, tiny, make_corpus):
    """With one window, each step is a pass over the very same data."""
    corpus = Corpus(make_corpus(np.random.default_rng(0).normal(size=(1, 1024))))
    feed = batches(new_trainee(model, tiny(model), 42), corpus, 42, 4, range(2), CPU)
    examples = []
    for (part,) in feed:
        if model == "chronos":
            examples += part.labels.tolist()
        else:
            (context,) = part.context
            examples += [context.values[context.crop == n].flatten().tolist() for n in range(4)]
    assert len(set(map(tuple, examples))) == len(examples) == 8


@pytest.mark.parametrize("model", MODELS)
def test_the_batches_cut_ahead_for_a_gpu_are_those_of_a_cpu(model, tiny, waves, monkeypatch):
    trainee, pinned, threads = new_trainee(model, tiny(model), 42), [], set()

    def pin(tensor):
        threads.add(threading.current_thread())
        pinned.append(tensor)
        return tensor

    monkeypatch.setattr(torch.Tensor, "pin_memory", pin)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)  # One cuts, so they come in order.
    steps, expected, moved = range(1, 8), [], []  # Into the third pass.
    map_tensors(
        expected.append, tuple(map(tuple, batches(trainee, Corpus(waves), 42, 16, steps, CPU)))
    )
    map_tensors(
        moved.append, tuple(batches(trainee, Corpus(waves), 42, 16, steps, torch.device("meta")))
    )
    torch.testing.assert_close(pinned, expected, rtol=0, atol=0)
    assert [(x.shape, x.is_meta) for x in moved] == [(x.shape, True) for x in expected]
    assert threading.main_thread() not in threads


@pytest.mark.parametrize("count", [0, 1, 4, 5, 20])
def test_making_ahead_gives_each_step_once_and_in_order(count):
    steps = range(3, 3 + count)
    assert list(made_ahead(lambda step: [step], steps, 3)) == [[step] for step in steps]


@pytest.mark.parametrize("model", [*MODELS, "scout"])
def test_a_jobs_other_cores_cut_batches_side_by_side(model, tiny, waves, monkeypatch):
    settings = {"training": {"steps": 9}} if model == "scout" else tiny(model)
    trainee, together = new_trainee(model, settings, 42), threading.Barrier(3, timeout=20)
    feed = partial(batches, trainee, Corpus(waves), 42, 16, range(6))
    expected, cut = tuple(map(tuple, feed(CPU))), trainee.cut

    def cut_together(*arguments):
        together.wait()
        return cut(*arguments)

    monkeypatch.setattr(trainee, "cut", cut_together)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 4)
    for method in ("pin_memory", "to"):
        monkeypatch.setattr(torch.Tensor, method, lambda tensor, *_, **__: tensor)
    found = tuple(feed(torch.device("meta")))
    monkeypatch.undo()
    torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True)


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


class Normed(torch.nn.Module):
    """A model of one's own whose forward pass changes its state."""

    def __init__(self, context):
        super().__init__()
        self.norm = torch.nn.BatchNorm1d(96)

    def batch(self, windows, rng):
        return (windows,)

    def loss(self, windows):
        return self.norm(windows)[0].square().mean()

    forecast = loss


def state_of(trainee, stepper):
    moments = [each["state"] for each in stepper.optimiser.state]
    assert all(moments)
    return copy.deepcopy([trainee.network.state_dict(), moments])


@pytest.mark.parametrize("model", [*MODELS, "own"])
def test_a_step_that_turns_to_nan_leaves_no_trace(model, tiny, waves, monkeypatch):
    if model == "own":
        monkeypatch.setattr("mixpick.models.own.network.load", lambda name: Normed)
        network = {"implementation": "torch.nn.modules.module:Module", "context": 8}
        settings = {"network": network, "training": {"steps": 12, "batch": 16}}
    else:
        settings = tiny(model)
    ends = []
    for spoiled in (False, True):
        trainee = new_trainee(model, settings, 42)
        stepper = Stepper(trainee, 42, CPU, compiled=False)
        for step, parts in enumerate(batches(trainee, Corpus(waves), 42, 16, range(5), CPU)):
            if spoiled and step == 3:
                # Moirai's mixture weights, like Chronos's logits, come straight from this norm.
                owner = trainee.network.decoder if model == "chronos" else trainee.network
                with owner.norm.register_forward_pre_hook(lambda _, x: x[0] * np.nan):
                    assert np.isnan(stepper(step, parts))
            assert np.isfinite(stepper(step, parts))
        ends.append(state_of(trainee, stepper))
    torch.testing.assert_close(*ends, rtol=0, atol=0)


def test_a_negative_loss_is_a_good_step(tiny, make_corpus, tmp_path):
    narrow = 1e-2 * np.random.default_rng(0).normal(size=(50, 96))
    train("moirai", tiny("moirai"), make_corpus(narrow), 42, tmp_path, device="cpu")
    record = json.loads((tmp_path / "training.json").read_text())
    assert (record["skipped_steps"], len(record["loss"]["value"])) == (0, 12)
    assert max(record["loss"]["value"]) < 0


@pytest.mark.parametrize("model", MODELS)
def test_one_bad_step_is_skipped_and_reported(model, tiny, waves, tmp_path, monkeypatch, caplog):
    spoil_steps(monkeypatch, {4})
    train(model, tiny(model), waves, 42, tmp_path, device="cpu")
    assert "no update at step 5" in caplog.text
    assert json.loads((tmp_path / "training.json").read_text())["skipped_steps"] == 1
    assert np.isfinite(load_forecaster(tmp_path / "model").sample([np.ones(9)], 4, 0)).all()


@pytest.mark.parametrize("model", MODELS)
def test_a_loss_that_stays_bad_stops_the_run(model, tiny, waves, tmp_path, monkeypatch):
    spoil_steps(monkeypatch, range(6, 99))
    with pytest.raises(MixpickError, match=rf"{model} on waves, seed 42: .* since step 7"):
        train(model, tiny(model, steps=30), waves, 42, tmp_path, checkpoint_seconds=0)
    (checkpoint,) = tmp_path.glob("resume-*.pt")
    state = torch.load(checkpoint)
    assert len(state["history"]["losses"]) == 6
    assert all(tensor.isfinite().all() for tensor in state["network"].values())
    assert not (tmp_path / "model").exists()

    monkeypatch.undo()
    train(model, tiny(model, steps=30), waves, 42, tmp_path)
    curve = json.loads((tmp_path / "training.json").read_text())["loss"]["value"]
    assert (len(curve), curve[:6]) == (30, state["history"]["losses"])


def in_patches_of_32(tiny, model):
    if model == "chronos":
        return tiny(model)
    return merge(tiny(model, patch_sizes=[32]), {"network": {"patch_sizes": [32]}})


@pytest.mark.parametrize(
    ("model", "points", "needed"), [("moirai", 2, 33), ("moirai", 0, 33), ("chronos", 1, 2)]
)
def test_a_corpus_of_too_short_windows_is_refused_at_once(
    tiny, make_corpus, tmp_path, model, points, needed
):
    windows = np.full((5, 96), np.nan)
    windows[:, :points] = 1
    with pytest.raises(MixpickError, match=rf"at least {needed} points.* stubs has {points}"):
        train(model, in_patches_of_32(tiny, model), make_corpus(windows, "stubs"), 42, tmp_path)


@pytest.mark.parametrize(("model", "points"), [("moirai", 48), ("chronos", 48), ("chronos", 2)])
def test_short_windows_train_alike_with_and_without_padding(
    tiny, make_corpus, tmp_path, model, points
):
    padded = np.random.default_rng(0).normal(size=(20, 64))
    padded[:, points:] = np.nan
    weights = []
    for name, windows in {"short": padded[:, :48], "padded": padded}.items():
        train(
            model,
            in_patches_of_32(tiny, model),
            make_corpus(windows, name),
            42,
            tmp_path / name,
            device="cpu",
        )
        assert json.loads((tmp_path / name / "training.json").read_text())["skipped_steps"] == 0
        weights.append((tmp_path / name / "model" / "model.safetensors").read_bytes())
    assert weights[0] == weights[1]


def test_a_step_too_large_to_cut_is_refused(tiny, make_corpus, tmp_path):
    with pytest.raises(MixpickError, match="at most 131,072 windows of 1,024 points"):
        train("moirai", tiny("moirai", batch=10**6), make_corpus(np.ones((2, 1024))), 42, tmp_path)


def test_a_gpu_that_runs_out_of_memory_is_a_clear_error(tiny, waves, tmp_path, monkeypatch):
    def loss(trainee, part):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("mixpick.models.moirai.training.MoiraiTrainee.loss", loss)
    with pytest.raises(MixpickError, match="out of memory at step 1"):
        train("moirai", tiny("moirai"), waves, 42, tmp_path, device="cpu")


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
