"""The `models` group of a study, in which one kind of model may stand under several names."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from mixpick.errors import MixpickError, unknown
from mixpick.models.registry import MODELS, OWN, spec_of
from mixpick.models.settings import ModelSettings
from mixpick.settings import Name, merge


def kind_of(model: ModelSettings) -> str:
    return next(kind for kind in (*MODELS, OWN) if type(model) is spec_of(kind).settings)


def _with_parents(models: Mapping[str, Any], chain: tuple[str, ...]) -> tuple[str, Any]:
    """The kind of the last model in `chain`, and its values laid over those that it extends."""
    name = chain[-1]
    values = {} if models.get(name) is None else models[name]
    parent = values.get("extends") if isinstance(values, Mapping) else None
    if not parent or (parent == name and name in MODELS):
        if name not in MODELS:
            hint = "; for another size of a model, add `extends: MODEL`"
            raise MixpickError(f"{unknown('model', name, MODELS)}{hint}")
        return name, values
    if parent in chain:
        raise MixpickError(f"{parent} extends itself")
    kind, inherited = _with_parents(models, (*chain, str(parent)))
    return kind, merge(inherited if isinstance(inherited, Mapping) else {}, values)


def _with_kinds(models: Any) -> Any:
    if not isinstance(models, Mapping):
        return models
    # The order of the registry, as the paper's models have it, and then that of the study.
    names = dict.fromkeys([*MODELS, *models])
    return {name: _with_parents(models, (name,)) for name in names if models.get(name) is not None}


def _as_its_kind(entry: tuple[str, Any]) -> ModelSettings:
    kind, values = entry
    return spec_of(kind).settings.model_validate(values)


Models = Annotated[
    dict[Name, Annotated[SerializeAsAny[ModelSettings], BeforeValidator(_as_its_kind)]],
    BeforeValidator(_with_kinds),
]
