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
    training, evaluation = _record(run / "training.json"), _record(run / "evaluation.json")
    # A study keeps its runs in runs/<model>/<corpus>/seed<seed>/.
    folder = run.parent.parent.parent
    study = _record(folder.parent / "study.json").get("settings", {})
    models = study.get("models", {}) | study.get("own_models", {})
    if evaluation:
        settings, benchmark = evaluation["forecast"], evaluation["benchmark"]
    elif folder.name == "runs" and training.get("model") in models:
        settings, benchmark = models[training["model"]]["forecast"], study["benchmark"]["origin"]
    else:
        settings, benchmark = _suited_to(training), None
    # Moirai was scored with upstream's handling of gaps, which must not reach a user's series.
    if "patch_size" in settings and benchmark in ("gift-eval", "embedded"):
        settings = {"gaps": f"zero-on-{benchmark}", **settings}
    return Carried(settings, training["seed"]) if training else Carried(settings)


def _record(path: Path) -> dict[str, Any]:
    return read_json(path) if path.is_file() else {}


def _suited_to(training: Mapping[str, Any]) -> dict[str, Any]:
    """What `train` would give a run that no study has recorded."""
    from mixpick.models.registry import kind_of, spec_of  # It imports this module.

    if not training:
        return {}
    groups = training["settings"]
    kind = spec_of(kind_of(training["model"], groups["network"])).settings
    trained = kind.group("training").parse(groups["training"])
    return kind.default_forecast(trained, training["window_length"])
