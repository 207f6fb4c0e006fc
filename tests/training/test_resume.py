"""An interrupted run must end with the very weights of an unbroken one."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from mixpick.errors import MixpickError
from mixpick.models.batching import map_tensors
from mixpick.training.loop import Stepper, train

KILLED_WHILE_SAVING = """
import json, os, pathlib, signal, sys
import torch
from mixpick.training.loop import train

write, saves = pathlib.Path.write_bytes, []
def write_until_killed(path, data):
    saves.append(path)
    if len(saves) == 5:
        write(path, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    write(path, data)

pathlib.Path.write_bytes = write_until_killed
threads, *arguments = json.loads(sys.argv[1])
torch.set_num_threads(threads)
train(*arguments, device="cpu", checkpoint_seconds=0)
"""


def weights(folder):
    return (folder / "model" / "model.safetensors").read_bytes()


@pytest.fixture
def steps_taken(monkeypatch):
    """The steps that ran. A step in `.warn_at` gets SLURM's warning."""

    class Steps(list):
        warn_at, warning = (), signal.SIGTERM

    taken, take_step = Steps(), Stepper.__call__

    def recorded(stepper, step, parts):
        taken.append(step)
        if step in taken.warn_at:
            os.kill(os.getpid(), taken.warning)
        return take_step(stepper, step, parts)

    monkeypatch.setattr(Stepper, "__call__", recorded)
    return taken


@pytest.mark.parametrize("model", ["chronos", "moirai"])  # Scout has tests/scout.
def test_a_run_warned_twice_resumes_exactly(model, tiny, waves, tmp_path, steps_taken, monkeypatch):
    tensors, rates, take_step, update = [], [], Stepper.__call__, torch.optim.AdamW.step

    def record_batch(stepper, step, parts):
        map_tensors(tensors.append, tuple(parts))
        return take_step(stepper, step, parts)

    def record_rate(adamw):
        rates.append(adamw.param_groups[0]["lr"])
        update(adamw)

    monkeypatch.setattr(Stepper, "__call__", record_batch)
    monkeypatch.setattr(torch.optim.AdamW, "step", record_rate)
    steps_taken.warn_at = (4, 8)  # In the second pass over the corpus, and in the third.
    for stop in (5, 9):
        with pytest.raises(MixpickError, match=f"after step {stop}"):
            train(model, tiny(model), waves, 42, tmp_path / "broken", device="cpu")
    train(model, tiny(model), waves, 42, tmp_path / "broken", device="cpu")
    assert steps_taken == list(range(12))
    steps_taken.warn_at, broken = (), (tensors, rates)
    tensors, rates = [], []
    train(model, tiny(model), waves, 42, tmp_path / "whole", device="cpu")
    assert tensors and max(rates) == 0.01
    torch.testing.assert_close(broken, (tensors, rates), rtol=0, atol=0)
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_ctrl_c_loses_no_step(tiny, waves, tmp_path, steps_taken):
    steps_taken.warn_at, steps_taken.warning = (4,), signal.SIGINT
    with pytest.raises(KeyboardInterrupt):
        train("moirai", tiny("moirai"), waves, 42, tmp_path, device="cpu")
    train("moirai", tiny("moirai"), waves, 42, tmp_path, device="cpu")
    assert steps_taken == list(range(12))


def test_a_run_killed_in_the_middle_of_a_save_resumes_exactly(tiny, waves, tmp_path, steps_taken):
    run = ["chronos", tiny("chronos"), str(waves), 42]
    arguments = json.dumps([torch.get_num_threads(), *run, str(tmp_path / "broken")])
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, arguments], check=False)
    assert killed.returncode == -signal.SIGKILL
    train(*run, tmp_path / "broken", device="cpu")
    assert steps_taken == list(range(4, 12))
    train(*run, tmp_path / "whole", device="cpu")
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert sorted(path.name for path in (tmp_path / "broken").iterdir()) == [
        "model",
        "training.json",
    ]


def test_a_checkpoint_made_under_other_settings_is_not_used(tiny, waves, tmp_path, steps_taken):
    steps_taken.warn_at = (4,)
    with pytest.raises(MixpickError):
        train("moirai", tiny("moirai"), waves, 42, tmp_path)
    steps_taken.warn_at = ()
    train("moirai", tiny("moirai", learning_rate=0.02), waves, 42, tmp_path)
    assert steps_taken == [*range(5), *range(12)]


def test_a_full_disk_is_named_and_keeps_the_last_checkpoint(tiny, waves, tmp_path, steps_taken):
    write = Path.write_bytes

    def write_until_full(path, data):
        if len(steps_taken) > 3:
            write(path, data[:100])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, data)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        with pytest.raises(MixpickError, match="No space left on device"):
            train("moirai", tiny("moirai"), waves, 42, tmp_path, checkpoint_seconds=0)
    train("moirai", tiny("moirai"), waves, 42, tmp_path)
    assert steps_taken == [*range(4), *range(3, 12)]
