"""Training one model on one corpus with one seed."""

import platform
import signal
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mixpick.corpus.manifest import Corpus
from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_json
from mixpick.logs import logger, progress
from mixpick.models.batching import valid_lengths
from mixpick.models.carried import Carried, write_carried
from mixpick.models.devices import autocast, compiles, hardware, precision, require_device, seeded
from mixpick.models.forecaster import Forecaster
from mixpick.models.registry import (
    kind_of,
    load_forecaster,
    new_trainee,
    spec_of,
    training_components,
)
from mixpick.models.trainee import Trainee
from mixpick.store.components import identities
from mixpick.store.release_0_1 import released_code
from mixpick.training.batches import Parts, batches, seed_dropout
from mixpick.training.checkpoints import discard_checkpoints
from mixpick.training.optimiser import Optimiser
from mixpick.training.resume import ResumeFile, optimiser_state, stop_requests

VERSION = 1
FORMAT_VERSION = 1
MOST_BAD_STEPS_IN_A_ROW = 10
_CURVE_POINTS = 500


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    """One for each step so far, and NaN where the step was skipped."""
    seconds: float = 0.0

    def curve(self) -> dict[str, list[float]]:
        """Mean losses over even stretches of steps, each under its last step."""
        losses = np.array(self.losses)
        kept = np.flatnonzero(np.isfinite(losses))
        stretches = np.array_split(kept, min(_CURVE_POINTS, len(kept)))
        return {
            "step": [int(steps[-1]) + 1 for steps in stretches],
            "value": [float(losses[steps].mean()) for steps in stretches],
        }


class Stepper:
    """Takes optimiser steps: under bf16 autocast on a GPU, and compiled if asked."""

    def __init__(self, trainee: Trainee, seed: int, device: torch.device, compiled: bool) -> None:
        self.seed, self.device = seed, device
        self.optimiser = Optimiser(trainee.network.to(device), trainee.training, trainee.decays)
        self.loss = torch.compile(trainee.loss) if compiled else trainee.loss
        self._network = network = trainee.network
        # What a forward pass may change without the optimiser, such as a batch norm's statistics.
        self._statistics = dict(network.named_buffers()).keys() & network.state_dict().keys()

    def state(self) -> dict[str, Any]:
        """What a checkpoint holds of the network and the optimiser."""
        return {"network": self._network.state_dict(), "optimiser": self.optimiser.state}

    def restore(self, saved: dict[str, Any]) -> None:
        self._network.load_state_dict(saved["network"])
        self.optimiser.restore(optimiser_state(saved, self.optimiser.state))

    def __call__(self, step: int, parts: Parts) -> float:
        """The step's loss, or NaN if no update could be made, which leaves the model as it was."""
        seed_dropout(self.seed, step, self.device)
        before = {name: self._network.get_buffer(name).clone() for name in self._statistics}
        try:
            total = self._add_gradients(parts)
        except torch.OutOfMemoryError as error:
            raise MixpickError(
                f"the GPU ran out of memory at step {step + 1}: "
                "lower training.batch or the network's size, or use a GPU with more"
            ) from error
        except torch._dynamo.exc.ShortenTraceback as error:  # Those of the compiler's back end.
            said = " ".join(str(error).partition("\n\n")[0].split())[:300]
            raise MixpickError(
                f"the compiler failed ({said}). It needs gcc, g++ and Python's headers. Install "
                "them, or set TORCH_COMPILE_DISABLE=1 to train more slowly without it"
            ) from error
        if parts and self.optimiser.step(step, total):
            return total.item()
        self._network.load_state_dict(before, strict=False)
        return float("nan")

    def _add_gradients(self, parts: Parts) -> torch.Tensor:
        total = torch.zeros((), device=self.device)
        for part in parts:
            with autocast(self.device):
                loss = self.loss(part)
            loss.backward()
            total += loss.detach()
        return total


def train(
    model: str,
    settings: Mapping[str, Any],
    corpus: Corpus | PathLike,
    seed: int,
    out: PathLike,
    *,
    device: str = "auto",
    checkpoint_seconds: float = 600,
) -> Forecaster:
    """Train from random weights, write `model/` and `training.json` into `out`, and load the model.

    `model` is a kind of model, such as "moirai". `settings` has its `network`, `training` and
    `forecast` groups, as in a study file. `corpus` is a `Corpus` or the path of a manifest. After
    an interruption, the same call resumes from the last checkpoint and, on a CPU, ends with the
    very same weights.
    """
    windows = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
    kind = spec_of(kind_of(model, settings.get("network", {}))).settings
    training = kind.group("training").parse(settings.get("training", {}))
    given = kind.default_forecast(training, windows.length) | dict(settings.get("forecast", {}))
    forecast = kind.group("forecast").parse(given)
    train_run(model, settings, windows, seed, Path(out), Path(out), device, checkpoint_seconds)
    write_carried(Path(out, "model"), Carried(forecast.plain(), seed))
    discard_checkpoints(Path(out))
    return load_forecaster(Path(out, "model"), device=device)


def train_run(
    model: str,
    settings: Mapping[str, Any],
    windows: Corpus,
    seed: int,
    folder: Path,
    checkpoints: Path,
    device: str,
    checkpoint_seconds: float,
) -> None:
    """Write the run into `folder`. Its progress is saved in `checkpoints`, and left there."""
    where = require_device(device)
    trainee = new_trainee(model, settings, seed)
    budget = trainee.training
    budget.require_step_fits(windows.length)
    _require_usable_windows(trainee, windows, model)
    resolved = {"network": trainee.network_settings.plain(), "training": budget.plain()}
    kind = kind_of(model, resolved["network"])
    versions = identities(training_components(kind, resolved["network"]))
    code = digest(versions)
    groups = {"network": trainee.network_settings.identity(), "training": budget.identity()}
    recipe = kind, groups, windows.fingerprint, seed
    old_code = released_code()["training"].get(kind) if set(versions.values()) == {"1"} else None
    resume = ResumeFile(
        checkpoints, digest(*recipe, code, precision(where)), digest(*recipe, old_code)
    )
    name = f"{model} on {windows.name}, seed {seed}"
    logger.info("training %s with %s", name, hardware(where))

    stepper = Stepper(trainee, seed, where, compiles(where))
    with seeded(seed, where):
        history = _run(name, trainee, windows, stepper, resume, checkpoint_seconds)

    trainee.save(folder / "model")
    record = {
        "format": FORMAT_VERSION,
        "model": model,
        "corpus": windows.name,
        "seed": seed,
        "settings": resolved,
        "steps": budget.steps,
        "batch": budget.batch,
        "windows_seen": budget.steps * budget.batch,
        "skipped_steps": int(np.isnan(history.losses).sum()),
        "corpus_windows": len(windows),
        "window_length": windows.length,
        "parameters": sum(parameter.numel() for parameter in trainee.network.parameters()),
        "seconds": history.seconds,
        "device": where.type,
        "precision": precision(where),
        "hardware": hardware(where),
        "code": code,
        "components": versions,
        "versions": {
            "python": platform.python_version(),
            **{package: _version(package) for package in ("mixpick", "torch", "numpy")},
        },
        "loss": history.curve(),
    }
    write_json(folder / "training.json", record)


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:  # A clone on PYTHONPATH must not lose a finished run.
        return "not installed"


def _require_usable_windows(trainee: Trainee, corpus: Corpus, model: str) -> None:
    probe = np.linspace(0, len(corpus) - 1, min(len(corpus), 1000)).astype(int)
    longest = valid_lengths(corpus.read(probe)).max()
    if longest < trainee.shortest_window:
        raise MixpickError(
            f"{model} needs windows of at least {trainee.shortest_window} points, "
            f"but the longest found in {corpus.name} has {longest}"
        )


def _run(
    name: str,
    trainee: Trainee,
    corpus: Corpus,
    stepper: Stepper,
    resume: ResumeFile,
    seconds_between_saves: float,
) -> History:
    history, budget = History(), trainee.training
    if saved := resume.load():
        stepper.restore(saved)
        history = History(**saved["history"])
        logger.info("resuming after step %d", len(history.losses))
    steps = range(len(history.losses), budget.steps)
    last_save = time.monotonic()
    started = last_save - history.seconds

    def save() -> None:
        resume.save({**stepper.state(), "history": asdict(history)})

    feed = batches(trainee, corpus, stepper.seed, budget.batch, steps, stepper.device)
    with stop_requests() as stop, progress(name, budget.steps, "steps", steps.start) as meter:
        for step, parts in zip(steps, feed, strict=True):
            history.losses.append(loss := stepper(step, parts))
            history.seconds = time.monotonic() - started
            meter.set_postfix_str(f"loss {loss:.3f}", refresh=False)
            meter.update()
            if np.isnan(loss):
                logger.warning("%s: no update at step %d, whose loss is not finite", name, step + 1)
                bad = min(MOST_BAD_STEPS_IN_A_ROW, budget.steps)
                if np.isnan(history.losses[-bad:]).sum() == bad:
                    kept = f"; the last good checkpoint is {resume.path}" * resume.path.exists()
                    raise MixpickError(
                        f"{name}: the loss has not been finite since step {step + 2 - bad}{kept}"
                    )
            elif time.monotonic() - last_save >= seconds_between_saves:
                save()
                last_save = time.monotonic()
            if stop:
                save()
                if signal.SIGINT in stop:
                    raise KeyboardInterrupt
                raise MixpickError(
                    f"{name}: stopped on request after step {step + 1}; it will resume"
                )
    return history
