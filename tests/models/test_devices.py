"""What can be shown of a GPU without one."""

import math
import os

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from mixpick.benchmark.crosscheck.compare import _like_upstream
from mixpick.errors import MixpickError
from mixpick.models import devices
from mixpick.models.batching import map_tensors
from mixpick.models.cards import visible_cards
from mixpick.models.chronos.network import missing_bias
from mixpick.models.chronos.tokens import MISSING
from mixpick.models.registry import load_forecaster, new_trainee

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="stands in for a GPU")
TWO = "GPU 0: NVIDIA H100 (UUID: GPU-a)\nGPU 1: NVIDIA H100 (UUID: GPU-b)"
DIVIDED = f"{TWO}\n  MIG 3g.40gb Device 0: (UUID: MIG-c)\n  MIG 3g.40gb Device 1: (UUID: MIG-d)"


@pytest.fixture
def driver_says(tmp_path, monkeypatch):
    def install(listing):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{listing}'\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return install


@pytest.mark.parametrize(
    ("listing", "chosen", "expected"),
    [
        (TWO, None, ["GPU-a", "GPU-b"]),
        (TWO, "1", ["1"]),
        (TWO, "GPU-b, 0,2,1", ["GPU-b", "0"]),
        (TWO, "", []),
        (TWO, "-1", []),
        (DIVIDED, None, ["GPU-a", "MIG-c", "MIG-d"]),
        ("No devices were found", "0", []),
    ],
)
def test_the_cards_are_those_that_cuda_would_see(
    driver_says, monkeypatch, listing, chosen, expected
):
    driver_says(listing)
    if chosen is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    assert visible_cards() == expected


@pytest.mark.parametrize("listing", [TWO, "Failed: Driver/library version mismatch"])
def test_a_driver_that_torch_cannot_use_stops_training_and_warns_forecasts(
    driver_says, listing, monkeypatch, caplog
):
    def too_old():
        raise RuntimeError("The NVIDIA driver is too old (found version 12020). Please update")

    driver_says(listing)
    monkeypatch.setattr(torch.cuda, "init", too_old)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    with pytest.raises(MixpickError, match=r"^the driver .* CUDA 13.0 .*version 12020.*older CUDA"):
        devices.require_device("auto")
    assert devices.pick_device("auto").type == "cpu"
    assert "using the CPU, because the driver" in caplog.text
    monkeypatch.setattr(torch.version, "cuda", None)  # The user chose a torch for the CPU.
    assert devices.require_device("auto").type == "cpu"


def test_a_card_that_torch_has_no_kernels_for_fails_before_any_work(monkeypatch):
    def ones(*shape, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    with pytest.raises(MixpickError, match=r"^the card .*no kernel image.*built for this card"):
        devices.require_device("auto")


def test_attention_on_a_gpu_avoids_cudnn_and_leaves_the_callers_choice(monkeypatch):
    monkeypatch.setattr(devices, "uses_bfloat16", lambda device: False)
    with devices.autocast(torch.device("cuda")):
        assert not torch.backends.cuda.cudnn_sdp_enabled()
        assert torch.backends.cuda.mem_efficient_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_a_block_of_masked_keys_overflows_no_fused_softmax():
    """Kernels take 2 to the power of x * log2(e) - max * log2(e), and round only the second."""

    def exponent(mask):
        scores = mask.bfloat16().float().item() + np.arange(-50, 50, dtype=np.float32)
        factor = np.float32(math.log2(math.e))
        return np.abs(scores.astype(float) * float(factor) - scores * factor).max()

    mask = missing_bias(torch.tensor([[MISSING]]))
    assert exponent(mask) < 10 < 128 < exponent(torch.tensor(-1e30))
    assert (mask + 1e6).exp() == 0


def test_the_crosscheck_forecasts_in_upstreams_precision(tmp_path, monkeypatch):
    network = {"width": 32, "depth": 1, "vocabulary": 64, "context": 16, "horizon": 8}
    new_trainee("chronos", {"network": network, "training": {"steps": 1}}, 0).save(tmp_path)
    model, contexts = load_forecaster(tmp_path), [np.arange(16.0)]
    exact = model.sample(contexts, 8, 0)
    monkeypatch.setattr(devices, "uses_bfloat16", lambda device: True)
    assert not np.array_equal(model.sample(contexts, 8, 0), exact)
    np.testing.assert_array_equal(_like_upstream(model).sample(contexts, 8, 0), exact)


@pytest.mark.parametrize("periods", [0, 3])
def test_scout_keeps_to_the_card_and_to_two_shapes_when_its_steps_are_split(periods):
    settings = {"network": {"periods": periods}, "training": {"steps": 9}}
    trainee, rng = new_trainee("scout", settings, 0), np.random.default_rng(0)
    shapes = set()
    for _ in range(5):
        windows = rng.normal(size=(47, 256))
        windows[np.arange(256) >= rng.integers(20, 400, (47, 1))] = np.nan
        parts = trainee.cut(windows, rng, 2**21)
        shapes |= {map_tensors(lambda tensor: tuple(tensor.shape), part) for part in parts}
    assert len(parts) > len(shapes) == 2
    if torch.__version__ < "2.16" and not torch.cuda.is_available():
        pytest.skip("the fake CUDA tensors of an older torch may need a driver")

    def on_the_card(tensor):
        return torch.empty(tensor.shape, dtype=tensor.dtype, device="cuda")

    with FakeTensorMode(), torch.no_grad():
        for module in trainee.network.modules():
            for tensors in (module._parameters, module._buffers):
                tensors.update({name: map_tensors(on_the_card, x) for name, x in tensors.items()})
        loss = trainee.loss(map_tensors(on_the_card, parts[0]))
    assert (loss.device.type, loss.dtype, loss.shape) == ("cuda", torch.float32, ())
