"""Models by name. Each kind that can be trained is a package of that name, with a `SPEC`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mixpick.digests import digest, file_checksum
from mixpick.errors import MixpickError, unknown
from mixpick.files import PathLike, read_json
from mixpick.models.carried import Carried, read_carried
from mixpick.plugins import load, module_name, require_defined
from mixpick.store.components import identities

if TYPE_CHECKING:
    from mixpick.models.forecaster import Forecaster
    from mixpick.models.spec import ModelSpec
    from mixpick.models.trainee import Trainee

MODELS = (
    "chronos",
    "moirai",
    "scout",
)
OWN = "own"
SHIPPED, SHIPPED_FOLDER = "scout", Path(__file__).with_name("scout") / "shipped" / "model"
BASELINES = {
    "seasonal-naive": "mixpick.benchmark.naive:SeasonalNaive",
    "seasonal-quantiles": "mixpick.models.references.quantiles:SeasonalQuantiles",
    "auto-ets": "mixpick.models.references.classical:Classical",
    "auto-arima": "mixpick.models.references.classical:Classical",
    "theta": "mixpick.models.references.classical:Classical",
}
_FUNCTION = "mixpick.models.references.own:OwnFunction"
_PIPELINE = "mixpick.models.references.pipelines:Pipeline"
# Only with "chronos" in it, so that a mistyped folder is not looked up on the network.
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]*chronos[\w.-]*(@[\w.-]+)?", re.IGNORECASE)


def kind_of(model: str, network: Mapping[str, Any]) -> str:
    """A user's own model may have any name."""
    if "implementation" in network:
        return OWN
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return model


def spec_of(kind: str) -> ModelSpec:
    return import_module(f"mixpick.models.{kind}").SPEC


def training_components(kind: str, network: Mapping[str, Any]) -> dict[str, str]:
    """The modules that shape a run, by their roles."""
    model = module_name(spec_of(kind).trainee)
    return {"loop": "mixpick.training.loop", "model": model, **_users_code(kind, network)}


def forecast_components(kind: str, network: Mapping[str, Any]) -> dict[str, str]:
    """The modules that shape a model's scores, by their roles."""
    model = module_name(spec_of(kind).forecaster)
    return {"scorer": "mixpick.benchmark.evaluation", "model": model, **_users_code(kind, network)}


def _users_code(kind: str, network: Mapping[str, Any]) -> dict[str, str]:
    return {"own": module_name(network["implementation"])} if kind == OWN else {}


def new_trainee(model: str, settings: Mapping[str, Any], seed: int) -> Trainee:
    """A model with random weights, from its `network` and `training` settings."""
    import torch

    spec = spec_of(kind_of(model, settings.get("network", {})))
    groups = [spec.settings.group(g).parse(settings.get(g, {})) for g in ("network", "training")]
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return load(spec.trainee)(*groups)


class Located(NamedTuple):
    """A model that is ready to forecast, found without loading it."""

    forecaster: str
    """`module:Class`, built as `Class(source, settings, device)`."""
    source: str | Path
    """A folder, or a name."""
    components: dict[str, str]

    def contents(self) -> list[str]:
        """With its components and settings, this decides its forecasts."""
        if isinstance(self.source, str):
            return [self.source]
        files = (self.source / "config.json", *sorted(self.source.glob("*.safetensors")))
        return [file_checksum(file) for file in files]

    def carried(self) -> Carried:
        return read_carried(self.source) if isinstance(self.source, Path) else Carried({})


def locate(model: PathLike) -> Located:
    """A folder that holds a model wins over any other meaning of its name."""
    folder = Path(model).expanduser()
    if isinstance(model, str) and not (folder / "config.json").is_file():
        if model == SHIPPED:
            return _locate_folder(SHIPPED_FOLDER)
        if model in BASELINES:
            return _reference(BASELINES[model], model)
        if not folder.exists():
            return _locate_name(model)
    return _locate_folder(folder)


def _reference(forecaster: str, source: str | Path, **more: str) -> Located:
    modules = {"scorer": "mixpick.benchmark.evaluation", "model": module_name(forecaster), **more}
    return Located(forecaster, source, modules)


def _locate_name(name: str) -> Located:
    if ":" in name and "/" not in name:
        return _reference(_FUNCTION, require_defined(name), own=module_name(name))
    if _HUB_NAME.fullmatch(name) and not Path(name).parent.exists():
        return _reference(_PIPELINE, name)
    if "/" in name:
        raise MixpickError(f"{name} is not a model folder: it does not exist")
    raise MixpickError(
        f"{unknown('model', name, [SHIPPED, *BASELINES])}. A model may also be a folder, "
        "module:name, or a Chronos on the Hugging Face hub such as amazon/chronos-2"
    )


def _locate_folder(folder: Path) -> Located:
    path = folder / "config.json"
    if not path.is_file():
        inside = folder / "model"
        hint = f"; name {inside}" if (inside / path.name).is_file() else ""
        raise MixpickError(f"{folder} is not a model folder: it has no config.json{hint}")
    config = read_json(path)
    keys = config if isinstance(config, dict) else {}
    if keys.get("chronos_pipeline_class", "ChronosPipeline") != "ChronosPipeline":
        return _reference(_PIPELINE, folder)
    kind = next((kind for kind in (*MODELS, OWN) if spec_of(kind).config_key in keys), None)
    if kind is None:
        raise MixpickError(f"{path} describes none of the models {', '.join(MODELS)}")
    return Located(spec_of(kind).forecaster, folder, forecast_components(kind, config))


def load_forecaster(
    model: PathLike, settings: Mapping[str, Any] | None = None, device: str = "auto"
) -> Forecaster:
    """Load a model, to `predict` with it or to give it to `forecast` or `evaluate`.

    `model` is "scout" for the shipped weights, a baseline's name, a function of yours as
    "module:name", a Chronos on the Hugging Face hub, or a model folder that mixpick,
    chronos-forecasting or uni2ts saved. `settings` replace the forecast settings that the
    checkpoint carries. `device` is "auto", "cpu" or "cuda".
    """
    found = locate(model)
    carried = found.carried()
    chosen = {**carried.settings, **(settings or {})}
    forecaster: Forecaster = load(found.forecaster)(found.source, chosen, device)
    forecaster.name, forecaster.seed = str(model), carried.seed
    forecaster.identity = digest(found.contents(), device, identities(found.components))
    return forecaster
