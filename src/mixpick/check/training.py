"""A few steps on the device with a resume among them, beside the same steps in fp32 on the CPU."""

from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mixpick.check.subject import SEED, Subject
from mixpick.check.verdicts import relative_error, require_finite, require_within
from mixpick.corpus.manifest import Corpus
from mixpick.errors import MixpickError
from mixpick.models.batching import map_tensors
from mixpick.models.devices import compiles
from mixpick.models.registry import new_trainee
from mixpick.training.batches import Parts, batches
from mixpick.training.loop import Stepper
from mixpick.training.resume import ResumeFile

ALLOWED = {"loss": 0.01, "gradient": 0.15, "update": 0.15}
"""Each is at least five times what bf16 does to the models' usual sizes on a CPU."""
_STEPS, _RESUME_AT, _BATCH = 5, 3, 8
_CPU = torch.device("cpu")


class _Watched:
    """A model in training, with the gradient and the update of its latest step."""

    def __init__(
        self, kind: str, settings: dict[str, Any], device: torch.device, seed: int = SEED
    ) -> None:
        self.trainee = new_trainee(kind, settings, seed)
        self.stepper = Stepper(self.trainee, SEED, device, compiles(device))
        self.weights = list(self.stepper.optimiser.parameters.values())
        self.stepper.optimiser.optimisers[0].register_step_pre_hook(self._before_update)
        self.gradients: list[Tensor] = []
        self._imposed: list[Tensor] = []

    def _before_update(self, *_: object) -> None:
        self.gradients = [x.grad.to(_CPU, copy=True) for x in self.weights if x.grad is not None]
        for weight, gradient in zip(self.weights, self._imposed, strict=False):
            weight.grad = gradient.clone()

    def step(self, step: int, parts: Parts, imposed: Iterable[Tensor] = ()) -> dict[str, Any]:
        """With another model's gradients `imposed`, the update tests the optimiser alone."""
        self._imposed, before = list(imposed), _joined(self.weights)
        loss = self.stepper(step, parts)
        update = _joined(self.weights) - before
        return {"loss": loss, "gradient": _joined(self.gradients), "update": update}


def check_training(
    subject: Subject, corpus: Corpus, device: torch.device, folder: Path, compare: bool
) -> dict[str, float]:
    """Save the model to `folder`, and return how far off the device was, if `compare`.

    One layer has all of a network's operations, and is quick to compile and to run on a CPU.
    """
    # Devices draw different dropout, and T5's usual small weights would hide a wrong attention.
    settings = subject.with_training(_STEPS, batch=_BATCH, dropout=0, initial_scale=1)
    if "depth" in settings["network"]:
        settings["network"]["depth"] = 1
    tested, reference = (_Watched(subject.kind, settings, each) for each in (device, _CPU))
    # The same batch in each step, so that one compilation serves them all.
    (parts,) = batches(tested.trainee, corpus, SEED, _BATCH, range(1), device)
    on_cpu = map_tensors(Tensor.cpu, tuple(parts))
    errors: dict[str, list[float]] = {name: [] for name in ALLOWED if compare}
    for step in range(_STEPS):
        # Each step starts from the same weights, so that rounding cannot build up.
        reference.trainee.network.load_state_dict(tested.trainee.network.state_dict())
        if step == _RESUME_AT:
            tested = _resumed(tested, _Watched(subject.kind, settings, device, SEED + 1), folder)
        found = tested.step(step, parts)
        require_finite(f"the loss or gradient of step {step + 1}", found["loss"])
        require_finite(f"the update of step {step + 1}", found["update"])
        if compare:
            expected = reference.step(step, on_cpu, tested.gradients)
            for name in ("gradient", "update"):
                errors[name].append(relative_error(found[name], expected[name]))
            # A log-likelihood may lie near zero.
            errors["loss"].append(
                abs(found["loss"] - expected["loss"]) / max(1, abs(expected["loss"]))
            )
    typical = {name: median(each) for name, each in errors.items()}
    for name, error in typical.items():
        require_within(f"the training's {name}", error, ALLOWED[name])
    tested.trainee.save(folder)
    return typical


def _resumed(stopped: _Watched, fresh: _Watched, folder: Path) -> _Watched:
    file = ResumeFile(folder, "check")
    file.save(stopped.stepper.state())
    fresh.stepper.restore(file.load() or {})
    before, after = (_joined(_tensors(each.stepper.state())) for each in (stopped, fresh))
    if not np.array_equal(before, after):
        raise MixpickError(
            "a result is wrong: a resumed run lacks the weights or the optimiser's state that were "
            "saved. Try another build of torch (docs/gpu.md)"
        )
    return fresh


def _tensors(state: dict[str, Any]) -> list[Tensor]:
    moments = (each for optimiser in state["optimiser"] for each in optimiser["state"].values())
    named = (group[name] for group in (state["network"], *moments) for name in sorted(group))
    return [each for each in named if isinstance(each, Tensor)]


def _joined(tensors: Iterable[Tensor]) -> np.ndarray:
    flat = [each.detach().float().cpu().flatten() for each in tensors]
    return torch.cat(flat).numpy() if flat else np.empty(0)
