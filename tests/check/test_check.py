"""`mixpick check`. The device `cpu:0` stands for a card: faults go there, and not to `cpu`."""

import numpy as np
import pytest
import torch
import yaml
from click.testing import CliRunner

from mixpick.check import speed
from mixpick.check.run import check_model
from mixpick.cli import main
from mixpick.errors import MixpickError
from mixpick.files import read_json, write_json
from mixpick.locations import PROJECT
from mixpick.models.chronos import forecasting as chronos
from mixpick.study import costs
from mixpick.study.check_command import setup_of
from mixpick.study.loading import load_study
from mixpick.study.speeds import SPEEDS, subject_of
from mixpick.training.loop import Stepper
from mixpick.training.optimiser import Optimiser

CARD = torch.device("cpu", 0)
MODELS = ("chronos", "moirai", "scout")
SCOUT = {"length": 64, "network": {"patch": 8}}


@pytest.fixture(autouse=True)
def brief(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(speed, "SECONDS", 0.01)
    monkeypatch.setattr("mixpick.models.devices.use_threads", lambda threads: None)
    for model in MODELS:
        monkeypatch.setattr(f"mixpick.models.{model}.forecasting.pick_device", torch.device)


def on_the_card(model):
    return check_model(subject_of(load_study("quick", {"models": {"scout": SCOUT}}), model), CARD)


def spoil_loss(monkeypatch, change):
    build = Stepper.__init__

    def spoilt(stepper, trainee, seed, device, compiled):
        build(stepper, trainee, seed, device, compiled)
        if device == CARD:
            stepper.loss = lambda part: change(trainee.loss(part), trainee.network)

    monkeypatch.setattr(Stepper, "__init__", spoilt)


def test_the_check_passes_on_the_cpu_and_the_cost_then_goes_by_its_speed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(PROJECT)
    values = yaml.safe_load((PROJECT / "examples/own-model.yaml").read_text())
    values |= {"train_models": [*MODELS, "mlp"], "models": {"scout": SCOUT}}
    (tmp_path / "my.yaml").write_text(yaml.safe_dump(values))
    assert "measured on" not in CliRunner().invoke(main, "cost my.yaml").output
    checked = CliRunner().invoke(main, "check my.yaml", catch_exceptions=False)
    assert checked.exit_code == 0, checked.output
    assert checked.output.count("forecasts a second") == 4
    assert checked.output.count("not compared") == 1
    assert CliRunner().invoke(main, "cost my.yaml").output.count("measured on") == 4

    def minutes(**changes):
        return costs.training(load_study("my.yaml", changes), "moirai").minutes

    on_the_cpu, assumed = minutes(), minutes(device="cuda")
    for path in list(SPEEDS.iterdir()):
        slower = read_json(path) | {"training_flops": read_json(path)["training_flops"] / 2}
        write_json(path, slower)
        write_json(str(path).replace(".cpu.", ".cuda."), slower)
    assert minutes() == pytest.approx(2 * on_the_cpu)
    assert minutes(models={"moirai": {"training": {"steps": 2400}}}) == pytest.approx(
        4 * on_the_cpu
    )
    assert minutes(device="cuda") == pytest.approx(5 + 2 * on_the_cpu)  # And its compilation.
    assert minutes(device="cuda", cluster={"gpu_tflops": 50}) == assumed


@pytest.mark.parametrize("model", MODELS)
def test_bfloat16_passes(model, monkeypatch):
    monkeypatch.setattr("mixpick.models.devices.uses_bfloat16", lambda device: device == CARD)
    monkeypatch.setattr("mixpick.models.layers._EAGER_DEVICE", None)
    assert on_the_card(model).errors["gradient"] > 1e-4


def with_a_wrong_gradient(loss, network):
    stray = sum(weight.sum() for weight in network.parameters())
    return loss + stray - stray.detach()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda loss, _: loss * np.nan, "is not a number: the loss or gradient of step 1"),
        (lambda loss, _: loss * 1.05, "is wrong: the training's loss is 5.0% away"),
        (with_a_wrong_gradient, "is wrong: the training's gradient"),
    ],
)
def test_a_fault_in_training_is_named(change, cause, monkeypatch):
    spoil_loss(monkeypatch, change)
    with pytest.raises(MixpickError, match=f"^moirai: a result {cause}.*TORCH_COMPILE_DISABLE"):
        on_the_card("moirai")


def test_a_wrong_update_is_named(monkeypatch):
    build = Stepper.__init__

    def hasty(stepper, trainee, seed, device, compiled):
        build(stepper, trainee, seed, device, compiled)
        if device == CARD:
            stepper.optimiser.settings = trainee.training.model_copy(update={"learning_rate": 2e-3})

    monkeypatch.setattr(Stepper, "__init__", hasty)
    with pytest.raises(MixpickError, match="wrong: the training's update"):
        on_the_card("scout")


def test_a_resume_that_loses_the_optimisers_state_is_named(monkeypatch):
    monkeypatch.setattr(Optimiser, "restore", lambda optimiser, state: None)
    with pytest.raises(MixpickError, match="wrong: a resumed run lacks"):
        on_the_card("moirai")


@pytest.mark.parametrize(
    ("mask", "cause"), [(np.nan, "is not a number"), (0.0, "is wrong")], ids=["NaN", "no mask"]
)
def test_a_fault_that_only_masked_contexts_meet_is_named(mask, cause, monkeypatch):
    build = chronos.ChronosForecaster.__init__

    def spoil_mask(model, folder, settings, device):
        build(model, folder, settings, device)
        sound = model.network.memories
        if model.device == CARD:
            model.network.memories = lambda context: [
                [key, value, bias.where(bias == 0, mask)] for key, value, bias in sound(context)
            ]

    monkeypatch.setattr(chronos.ChronosForecaster, "__init__", spoil_mask)
    with pytest.raises(MixpickError, match=f"{cause}: the forecast of a short context"):
        on_the_card("chronos")


def test_an_error_of_the_card_during_the_check_is_named(monkeypatch):
    def crash(loss, network):
        raise RuntimeError("CUDA error: an illegal memory access was encountered\nMore.")

    spoil_loss(monkeypatch, crash)
    with pytest.raises(MixpickError, match=r"moirai: the card .*illegal memory access"):
        on_the_card("moirai")


@pytest.mark.slow
def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("mixpick.check.training.compiles", lambda device: device == CARD)
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    with (
        torch._inductor.config.patch({"cpp.cxx": (None, str(tmp_path / "g++"))}),
        pytest.raises(
            MixpickError, match=r"the compiler failed .*C\+\+ compiler.*Python's headers"
        ),
    ):
        on_the_card("scout")


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_missing_card_is_named():
    result = CliRunner().invoke(main, "check --device cuda", catch_exceptions=False)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert result.output.startswith("Error: no card: the device is cuda")
    assert not SPEEDS.exists()


def test_a_passed_check_holds_until_the_cards_or_the_models_change():
    def setup(cards, **changes):
        return setup_of(load_study("paper", changes), cards)

    assert setup(["a"]) == setup(["a"], seeds=[1], models={"moirai": {"training": {"steps": 2000}}})
    others = [
        setup(["b"]),
        setup(["a"], models={"moirai": {"network": {"depth": 2}}}),
        setup(None),
        setup(None, cluster={"gpu_model": "h100"}),
    ]
    assert len({setup(["a"]), *others}) == 5
