"""How fast a model trains and forecasts on the device, at its real size."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch._dynamo.utils import counters

from mixpick.check.samples import ramps
from mixpick.check.subject import SEED, Subject
from mixpick.check.verdicts import require_finite
from mixpick.corpus.manifest import Corpus
from mixpick.models.devices import compiles
from mixpick.models.registry import load_forecaster, new_trainee
from mixpick.training.batches import batches
from mixpick.training.loop import Stepper

SECONDS = 4.0
_FEWEST_STEPS, _MOST_STEPS = 4, 1_000_000
_CPU_STEP_FLOPS = 6e10  # About a second on one core. A larger step is timed in part.
_MOST_SERIES = 4096


class TrainingSpeed(NamedTuple):
    steps_per_second: float
    waiting: float
    """The share of the time that went on waiting for batches."""


def training_speed(
    subject: Subject, corpus: Corpus, device: torch.device, folder: Path
) -> TrainingSpeed:
    """Train for `SECONDS` after the last compilation, and save the model to `folder`."""
    whole = batch = subject.settings.training.batch
    if device.type == "cpu":
        share = min(1, _CPU_STEP_FLOPS / subject.settings.step_flops(subject.length))
        batch = max(1, round(share * whole))
    trainee = new_trainee(subject.kind, subject.with_training(_MOST_STEPS), SEED)
    stepper = Stepper(trainee, SEED, device, compiles(device))
    losses: list[float] = []
    times: list[tuple[float, float]] = []
    graphs, first = counters["stats"]["unique_graphs"], time.perf_counter()
    asked = first
    for step, parts in enumerate(batches(trainee, corpus, SEED, batch, range(_MOST_STEPS), device)):
        given = time.perf_counter()
        losses.append(stepper(step, parts))
        done = time.perf_counter()
        times.append((given - asked, done - asked))
        if graphs != (graphs := counters["stats"]["unique_graphs"]):
            times, first = [], done
        if len(times) >= _FEWEST_STEPS and done - first >= SECONDS:
            break
        asked = done
    if np.isnan(losses).mean() > 0.5:  # A real run, too, skips a bad step now and then.
        require_finite("the loss or gradient at the model's full size", losses)
    trainee.save(folder)
    # The first half had batches that were cut during the compilation.
    waited, took = np.mean(times[len(times) // 2 :], axis=0).tolist()
    return TrainingSpeed(batch / whole / took, waited / took)


def forecasts_per_second(subject: Subject, folder: Path, device: torch.device) -> float:
    """Of the model in `folder`, on ever more series until they take a while."""
    model = load_forecaster(folder, subject.settings.forecast.plain(), str(device))
    contexts, count = list(ramps(_MOST_SERIES, min(subject.length, model.context))), 1
    model.predict(contexts[:1], 1)  # The first call loads kernels.
    while True:
        started = time.perf_counter()
        deciles = model.predict(contexts[:count], subject.horizon)
        took = time.perf_counter() - started
        require_finite("a forecast at the model's full size", deciles)
        if took >= SECONDS / 8 or count == _MOST_SERIES:
            return count / took
        count *= 4
