"""The forecast settings and the seed that a checkpoint carries, so that it scores as in its study.

They lie beside config.json, which stays as the upstream libraries write it.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mixpick.files import read_json, require_format, write_json

FORMAT_VERSION = 1
FILE = "forecast.json"


class Carried(NamedTuple):
    settings: Mapping[str, Any]
    seed: int = 42


def write_carried(model: Path, carried: Carried) -> None:
    record = {"format": FORMAT_VERSION, **carried._asdict()}
    if not (model / FILE).exists() or read_json(model / FILE) != record:
        write_json(model / FILE, record)


def read_carried(model: Path) -> Carried:
    if (model / FILE).is_file():
        record = read_json(model / FILE)
        require_format(model / FILE, record, FORMAT_VERSION)
        return Carried(record["settings"], record["seed"])
    return _from_the_runs_records(model.resolve().parent)


def _from_the_runs_records(run: Path) -> Carried:
    """Release 0.1.0 kept them only beside the model. A checkpoint of upstream's has none."""
    training, evaluation = run / "training.json", run / "evaluation.json"
    settings = read_json(evaluation)["forecast"] if evaluation.is_file() else {}
    return (
        Carried(settings, read_json(training)["seed"]) if training.is_file() else Carried(settings)
    )
