"""The whole check of one model."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import torch

from mixpick.check.forecasts import COMPARED, check_forecasts
from mixpick.check.samples import ramp_corpus
from mixpick.check.speed import forecasts_per_second, training_speed
from mixpick.check.subject import SEED, Subject
from mixpick.check.training import check_training
from mixpick.errors import MixpickError
from mixpick.models.devices import card_fault, seeded


class Findings(NamedTuple):
    errors: dict[str, float]
    """How far each result lies from that of fp32 on the CPU, as a share of it."""
    steps_per_second: float
    waiting: float
    forecasts_per_second: float


def check_model(subject: Subject, device: torch.device) -> Findings:
    """A fault raises a `MixpickError` that names it and its remedy."""
    try:
        with tempfile.TemporaryDirectory() as scratch, seeded(SEED, device):
            return _check(subject, device, Path(scratch))
    except MixpickError as error:
        raise MixpickError(f"{subject.name}: {error}") from error
    except RuntimeError as error:
        if "CUDA" not in str(error):
            raise
        raise MixpickError(f"{subject.name}: {card_fault(error)}") from error


def _check(subject: Subject, device: torch.device, scratch: Path) -> Findings:
    corpus, shallow, whole = ramp_corpus(scratch, subject.length), scratch / "a", scratch / "b"
    # The compiler remembers earlier shapes, and gives up on a function after too many.
    torch.compiler.reset()
    errors = check_training(subject, corpus, device, shallow, compare=subject.kind in COMPARED)
    errors |= check_forecasts(subject, shallow, device)
    torch.compiler.reset()
    speed = training_speed(subject, corpus, device, whole)
    return Findings(errors, *speed, forecasts_per_second(subject, whole, device))
