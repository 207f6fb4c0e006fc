"""Reading study files, each of which lays its changes over the study that it extends."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mixpick.benchmark.references import as_mapping
from mixpick.errors import MixpickError
from mixpick.files import PathLike
from mixpick.locations import PROJECT
from mixpick.models.registry import MODELS
from mixpick.settings import merge
from mixpick.study.schema import UPSTREAM_MODELS, Study
from mixpick.study.yaml_files import find_study, read_mapping

_SITE_FILE = Path("config", "cluster.yaml")


def _without_overridden(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A study's own corpora and seeds also replace those that it inherits for one model."""
    reset = dict.fromkeys(changes.keys() & {"train_on", "seeds", "generator_seeds"})
    groups = {name: base.get(name) for name in ("models", "own_models")}
    return dict(base) | {
        name: {key: {**x, **reset} if isinstance(x, Mapping) else x for key, x in group.items()}
        for name, group in groups.items()
        if isinstance(group, Mapping)
    }


def _references_by_name(values: dict[str, Any]) -> dict[str, Any]:
    """An inherited list as a mapping, so that a study can add or remove one reference."""

    def named(benchmark: Any) -> Any:
        given = benchmark.get("references") if isinstance(benchmark, Mapping) else None
        return {**benchmark, "references": as_mapping(given)} if given else benchmark

    if "benchmark" in values:
        values["benchmark"] = named(values["benchmark"])
    if isinstance(values.get("benchmarks"), Mapping):
        values["benchmarks"] = {name: named(each) for name, each in values["benchmarks"].items()}
    return values


def _lay_over(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = merge(_references_by_name(_without_overridden(base, changes)), changes)
    # A mixture that is given again is given whole: leftover weights would be a surprise.
    if isinstance(changes.get("corpora"), Mapping):
        merged["corpora"] |= changes["corpora"]
    if isinstance(changes.get("augmentations"), Mapping):
        for name, each in changes["augmentations"].items():
            if isinstance(each, Mapping) and "of" in each:
                merged["augmentations"][name]["of"] = each["of"]
    return merged


def _with_parents(
    values: Mapping[str, Any], path: Path, children: tuple[Path, ...]
) -> tuple[dict[str, Any], set[str]]:
    """The values over those that they extend, and the models that only the quick study names."""
    named = values.get("models") if isinstance(values.get("models"), Mapping) else {}
    if not values.get("extends"):
        return dict(values), set()
    try:
        parent = find_study(str(values["extends"]), path.parent).resolve()
    except MixpickError as error:
        raise MixpickError(f"extends: {error}") from None
    if parent in children:
        raise MixpickError(f"extends: {parent} extends itself")
    inherited, unasked = _with_parents(read_mapping(parent), parent, (*children, parent))
    if parent == find_study("quick").resolve():
        unasked = set(inherited["models"]) - set(UPSTREAM_MODELS)
    return _lay_over(inherited, values), unasked.difference(named or ())


def _without_unasked(values: dict[str, Any], unasked: set[str]) -> dict[str, Any]:
    """A model that a later release gives to the quick study joins no study that extends it."""
    models, own = values.get("models"), values.get("own_models") or {}
    if (
        not unasked
        or values.get("train_models")
        or not (isinstance(models, dict) and isinstance(own, dict))
    ):
        return values
    names = (x for x in (*MODELS, *models) if models.get(x) is not None and x not in unasked)
    return values | {"train_models": list(dict.fromkeys([*names, *own]))}


def site_settings() -> dict[str, Any]:
    return read_mapping(_SITE_FILE if _SITE_FILE.is_file() else PROJECT / _SITE_FILE)


def load_study(
    files: PathLike | Sequence[PathLike] = (), changes: Mapping[str, Any] | None = None
) -> Study:
    """The study that a file or a shipped name describes, by default the quick one.

    With several files, later ones override earlier ones, and `changes` overrides them all.
    """
    files = [files] if isinstance(files, str | os.PathLike) else files
    paths = [find_study(file) for file in files or ["quick"]]
    own: dict[str, Any] = {}
    for layer in (*map(read_mapping, paths), changes or {}):
        own = _lay_over(own, layer)
    # Guessing the parent could turn a cluster's paper study into a quick one unnoticed.
    complete = {
        key for key, field in Study.model_fields.items() if field.is_required()
    } <= own.keys()
    problems = []
    if "name" not in own or not (own.get("extends") or complete):
        problems.append(
            "a study file needs its own `name`, and `extends: quick` or `extends: paper`"
        )
        own = {"extends": "quick", **own}  # Only to report its other mistakes as well.
    try:
        values = _without_unasked(*_with_parents(own, paths[-1], ()))
        study = Study.parse(merge({"cluster": site_settings()}, values))
    except MixpickError as error:
        problems += str(error).splitlines()
    if problems:
        raise MixpickError("\n".join(f"{paths[-1].name}: {problem}" for problem in problems))
    return study
