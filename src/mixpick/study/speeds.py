"""The speeds that `mixpick check` has measured in this folder, for all of its studies."""

from typing import NamedTuple

from mixpick.check.subject import Subject
from mixpick.digests import digest
from mixpick.files import read_json, require_format, write_json
from mixpick.layout import RESULTS
from mixpick.study.schema import Study

FORMAT_VERSION = 1
SPEEDS = RESULTS / "_speeds"


class Speed(NamedTuple):
    hardware: str
    threads: int
    training_flops: float
    """In a second, as the model's settings count them. So is `forecast_flops`."""
    forecast_flops: float


def subject_of(study: Study, model: str) -> Subject:
    horizon = study.benchmark.kind.size[1]
    return Subject(model, study.kind_of(model), study.model(model), study.length_of(model), horizon)


def work_of(subject: Subject) -> str:
    """A digest of what sets the model's speed, which its name and its number of steps do not."""
    settings = subject.with_training(1, learning_rate=1), subject.settings.forecast.plain()
    return digest(subject.kind, *settings, subject.length)


def save_speed(subject: Subject, device: str, speed: Speed) -> None:
    record = {"format": FORMAT_VERSION, **speed._asdict()}
    write_json(SPEEDS / f"{work_of(subject)}.{device}.json", record)


def measured_speed(study: Study, model: str) -> Speed | None:
    """On the kind of device that the study asks for. A `gpu_tflops` of the user's overrules it."""
    device = "cpu" if study.device == "cpu" else "cuda"
    if not SPEEDS.is_dir() or (device == "cuda" and "gpu_tflops" in study.cluster.model_fields_set):
        return None
    path = SPEEDS / f"{work_of(subject_of(study, model))}.{device}.json"
    if not path.exists():
        return None
    require_format(path, record := read_json(path), FORMAT_VERSION)
    return Speed(*(record[field] for field in Speed._fields))
