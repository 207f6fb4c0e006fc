"""`mixpick check`, and the job that does the same before a study uses a GPU."""

import os
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from mixpick.check.subject import Subject
from mixpick.digests import digest
from mixpick.files import require_writable, write_text
from mixpick.jobs import job_log, use_card
from mixpick.logs import progress
from mixpick.store.code import code_version
from mixpick.store.results import Machine
from mixpick.study.loading import load_study
from mixpick.study.schema import Study
from mixpick.study.speeds import SPEEDS, Speed, save_speed, subject_of, work_of

_MOST_WAITING = 0.1


def check_command(study: str | None, device: str | None) -> str:
    """Without a study, it checks the paper's two models and scout at its default size."""
    if study:
        loaded = load_study(study)
    else:
        loaded = load_study("paper", {"models": {"scout": {"training": {"steps": 1}}}})
    return check(subjects_of(loaded), Machine(loaded.threads, device or loaded.device))


def check_job(subjects: Sequence[Subject], machine: Machine, out: Path, log: Path) -> None:
    """A failure ends the process."""
    use_card(machine.card)
    with job_log(log):
        write_text(out, check(subjects, machine) + "\n")


def subjects_of(study: Study) -> list[Subject]:
    names = dict.fromkeys([*study.model_names, *map(study.proxy_model, study.model_names)])
    return [subject_of(study, name) for name in names]


def setup_of(study: Study, cards: Sequence[str] | None) -> str:
    """A digest of what a passed check vouches for. `cards` is None on a cluster."""
    where = study.cluster.placement(gpu=True) if cards is None else [platform.node(), *cards]
    code = code_version("mixpick.check.run")
    software = version("torch"), os.environ.get("TORCH_COMPILE_DISABLE"), code
    return digest(where, software, sorted(map(work_of, subjects_of(study))))


def check(subjects: Sequence[Subject], machine: Machine) -> str:
    """Check each model and save its speed. Return what was found, as lines of text."""
    import torch

    from mixpick.check.run import check_model
    from mixpick.models import devices

    require_writable(SPEEDS)
    devices.use_threads(threads := min(machine.threads, len(os.sched_getaffinity(0))))
    device = devices.require_device(machine.device)
    hardware, compiled = devices.hardware(device), "" if devices.compiles(device) else "not "
    lines = [
        f"{hardware}: torch {torch.__version__}, {devices.precision(device)}, {compiled}compiled"
    ]
    with progress("checking", len(subjects), "models") as meter:
        for subject in subjects:
            found, settings = check_model(subject, device), subject.settings
            training = found.steps_per_second * settings.step_flops(subject.length)
            forecasting = found.forecasts_per_second * settings.forecast_flops(subject.horizon)
            save_speed(subject, device.type, Speed(hardware, threads, training, forecasting))
            errors = ", ".join(f"{name} {error:.1%}" for name, error in found.errors.items())
            lines += [
                f"{subject.name}: {_rate(found.steps_per_second)} steps and "
                f"{_rate(found.forecasts_per_second)} forecasts a second",
                f"  distance from fp32 on the CPU: {errors or 'not compared'}",
            ]
            if device.type == "cuda" and found.waiting > _MOST_WAITING:
                lines.append(
                    f"  the card waits for batches {found.waiting:.0%} of the time: "
                    f"give it more `threads` than {threads}"
                )
            meter.update()
    return "\n".join([*lines, f"The check passed. The speeds are saved in {SPEEDS}."])


def _rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 10 else f"{value:.0f}"
