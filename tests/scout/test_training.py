import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch

import mixpick
from mixpick.errors import MixpickError
from mixpick.models.registry import new_trainee, spec_of, training_components
from mixpick.models.scout import checkpoint
from mixpick.store.code import with_imports
from mixpick.training.loop import Stepper
from mixpick.training.muon import Muon

pytestmark = pytest.mark.xdist_group("scout")
MEMORY = 2**30


@pytest.fixture
def trainee(settings, run):
    """With trained weights, since the outputs of new ones start at zero."""
    trainee = new_trainee("scout", settings, 0)
    trainee.network = checkpoint.load(run / "model")
    return trainee


def cut(trainee, windows, memory=MEMORY, seed=0):
    return trainee.cut(windows, np.random.default_rng(seed), memory)


def test_no_later_value_reaches_a_prediction_in_training(trainee, windows):
    """Rows start within their first patch, so the first six tokens read at most 48 points."""
    changed = windows.copy()
    changed[:, 48:] = 1e3 * changed[:, 48:] ** 2
    (part,), (other,) = cut(trainee, windows), cut(trainee, changed)
    tokens = part.inputs.shape[1]
    token = part.origins[0] if part.origins else torch.arange(len(windows) * tokens)
    early = token % tokens < 6
    first, second = (trainee.deciles(each).reshape(len(token), -1) for each in (part, other))
    assert early.any()
    assert torch.equal(first[early], second[early])
    assert (first[~early] != second[~early]).any(dim=1).float().mean() > 0.5


def test_no_target_reaches_its_own_prediction(trainee):
    """Nothing foretells white noise, so a leak of even one point would show as a correlation."""
    noise = np.random.default_rng(0).normal(size=(600, 96)).astype(np.float32)
    (part,) = cut(trainee, noise)
    if part.origins:
        read = torch.cat([part.inputs.flatten(0, 1)[part.origins[0]], part.origins[1][:, 0]], 1)
    else:
        read = part.inputs.flatten(0, 1)
    target = part.targets[..., 0].flatten().clamp(-3, 3)
    correlations = torch.corrcoef(torch.column_stack([target, read.clamp(-3, 3)]).T)[0, 1:]
    assert correlations.nan_to_num().abs().max() < 0.5


def test_the_loss_does_not_depend_on_the_memory(trainee, windows):
    (whole,), parts = cut(trainee, windows[:20]), cut(trainee, windows[:20], memory=2**18)
    assert len(parts) > 2
    assert sum(map(trainee.loss, parts)).item() == pytest.approx(trainee.loss(whole).item(), 1e-5)


@pytest.mark.parametrize("length", [3, 16, 45])
def test_awkward_windows_give_finite_gradients(trainee, length):
    windows = np.random.default_rng(0).normal(size=(8, length)).astype(np.float32)
    windows[0], windows[1], windows[2, 1:], windows[3, -1] = np.nan, 7, np.nan, np.inf
    windows[4, : length // 2], windows[5], windows[6, 1] = 0, 3e38 * np.sign(windows[5]), 1e35
    for seed in range(5):
        (part,) = cut(trainee, windows, seed=seed)
        trainee.loss(part).backward()
    assert all(weight.grad.isfinite().all() for weight in trainee.network.parameters())


def test_a_stopped_run_resumes_bit_for_bit(settings, corpus, tmp_path, monkeypatch):
    taken, take_step = [], Stepper.__call__

    def stop_twice(stepper, step, parts):
        taken.append(step)
        if len(taken) == 2:
            os.kill(os.getpid(), signal.SIGTERM)
        if len(taken) == 5:  # As if killed: nothing more is saved.
            raise SystemExit
        return take_step(stepper, step, parts)

    def weights(name):
        folder = tmp_path / name
        mixpick.train("scout", settings, corpus, 42, folder, device="cpu", checkpoint_seconds=0)
        return (folder / "model" / "model.safetensors").read_bytes()

    whole = weights("whole")
    monkeypatch.setattr(Stepper, "__call__", stop_twice)
    for ending in (MixpickError, SystemExit):
        with pytest.raises(ending):
            weights("broken")
    assert weights("broken") == whole
    assert taken == [0, 1, 2, 3, 4, 4, 5]


def test_the_loss_compiles_to_one_graph_that_serves_every_step(trainee, windows):
    torch.compiler.reset()
    compiled = torch.compile(trainee.loss, fullgraph=True, backend="aot_eager")
    with torch._dynamo.config.patch(error_on_recompile=True):
        for step in range(3):
            (part,) = cut(trainee, windows[8 * step : 8 * step + 8], seed=step)
            loss = compiled(part)
            loss.backward()
            assert loss.item() == pytest.approx(trainee.loss(part).item(), rel=1e-4)


def test_bfloat16_changes_the_loss_only_slightly(trainee, windows, monkeypatch):
    (part,) = cut(trainee, windows[:16])
    exact = trainee.loss(part).item()
    monkeypatch.setattr("mixpick.models.layers._EAGER_DEVICE", None)
    with torch.autocast("cpu", torch.bfloat16):
        rounded = trainee.loss(part)
    rounded.backward()
    assert rounded.item() != exact
    assert rounded.item() == pytest.approx(exact, rel=0.02)


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="needs torch 2.9")
def test_muon_steps_like_torchs():
    generator = torch.Generator().manual_seed(0)
    shapes = [(8, 24), (24, 8), (8, 24)]
    ours, theirs = ([torch.nn.Parameter(torch.ones(shape)) for shape in shapes] for _ in range(2))
    options = {"momentum": 0.9, "weight_decay": 0.3}
    both = (
        Muon(ours, **options),
        torch.optim.Muon(theirs, adjust_lr_fn="match_rms_adamw", **options),
    )
    for _ in range(4):
        for mine, other in zip(ours, theirs, strict=True):
            mine.grad = other.grad = torch.randn(mine.shape, generator=generator)
        for optimiser in both:
            for group in optimiser.param_groups:
                group["lr"] = 0.1
            optimiser.step()
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0.01)  # Theirs rounds to bf16.


@pytest.mark.parametrize(
    "network",
    [{}, {"periods": 0, "width": 64, "depth": 2}, {"width": 896, "depth": 12, "heads": 14}],
)
def test_the_settings_estimate_the_weights(network):
    settings = {"network": network, "training": {"steps": 100}}
    with torch.device("meta"):
        weights = sum(x.numel() for x in new_trainee("scout", settings, 0).network.parameters())
    assert spec_of("scout").settings.parse(settings).parameters() == pytest.approx(weights, rel=0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network": {"width": 30, "heads": 2}}, "multiple of twice the heads"),
        ({"network": {"patch": 32}, "training": {"steps": 9, "longest_crop": 40}}, "two patches"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(changes, message):
    with pytest.raises(MixpickError, match=message):
        spec_of("scout").settings.parse({"training": {"steps": 9}} | changes)


def test_planning_loads_nothing_heavy_and_training_imports_no_forecasting():
    script = """
import sys
from mixpick.models.registry import spec_of
spec_of("scout").settings.parse({"training": {"steps": 5}}).step_flops(256)
assert not {"numba", "torch"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    modules = with_imports([training_components("scout", {})["model"]])
    assert "mixpick.models.scout.features" in modules
    assert not {"mixpick.models.scout.forecasting", "mixpick.models.inference"} & modules.keys()
