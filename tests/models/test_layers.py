import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mixpick.errors import MixpickError
from mixpick.models.chronos.tokens import spans
from mixpick.models.devices import pick_device
from mixpick.models.layers import dropout
from mixpick.models.moirai.crops import pack
from mixpick.models.registry import new_trainee


def test_dropout_drops_its_share_independently_and_keeps_the_mean():
    torch.manual_seed(0)
    kept = dropout(torch.ones(250_001, 3), 0.1).flatten()[:-3].view(-1, 4)
    assert (kept == 0).float().mean(0).tolist() == pytest.approx([0.1] * 4, abs=0.003)
    assert kept.mean().item() == pytest.approx(1, abs=0.002)
    assert (torch.corrcoef(kept.T) - torch.eye(4)).abs().max() < 0.01


@given(st.lists(st.integers(1, 12), min_size=1, max_size=80))
def test_packed_crops_neither_overlap_nor_cross_rows(sizes):
    starts = pack(np.array(sizes), 12)
    slots = [
        slot
        for start, size in zip(starts, sizes, strict=True)
        for slot in range(start, start + size)
    ]
    assert len(set(slots)) == sum(sizes)
    assert (starts % 12 + sizes <= 12).all()


def test_chronos_computes_little_padding_even_where_the_whole_step_would_fit():
    trainee = new_trainee("chronos", {"training": {"steps": 1}}, seed=0)
    parts = trainee.cut(np.ones((384, 1024), np.float32), np.random.default_rng(0), memory=2**40)
    assert [len(part.context) for part in parts] == [64] * 6
    needed = sum(spans(part.context.numpy()).sum() for part in parts)
    assert needed < sum(part.context.numel() for part in parts) < 1.12 * needed


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_gpu_that_was_asked_or_paid_for_must_be_there(monkeypatch):
    assert pick_device("auto").type == "cpu"
    with pytest.raises(MixpickError, match="sees no GPU"):
        pick_device("cuda")
    monkeypatch.setenv("SLURM_GPUS_ON_NODE", "1")
    with pytest.raises(MixpickError, match="SLURM gave this job a GPU"):
        pick_device("auto")
    assert pick_device("cpu").type == "cpu"
