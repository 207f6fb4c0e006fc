"""Reading study files, each of which lays its changes over the study that it extends."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_text
from mixpick.locations import PROJECT
from mixpick.settings import merge
from mixpick.study.schema import Study
from mixpick.study.yaml_files import SHIPPED, find_study, read_mapping

_SITE_FILE = Path("config", "cluster.yaml")
_OWNER_FILE = ".study-file"


def _lay_over(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = merge(base, changes)
    # A mixture that is given again is given whole: leftover weights would be a surprise.
    if isinstance(changes.get("corpora"), Mapping):
        merged["corpora"] |= changes["corpora"]
    return merged


def _with_parents(values: Mapping[str, Any], path: Path, children: tuple[Path, ...]) -> dict:
    if not values.get("extends"):
        return dict(values)
    try:
        parent = find_study(str(values["extends"]), path.parent).resolve()
    except MixpickError as error:
        raise MixpickError(f"extends: {error}") from None
    if parent in children:
        raise MixpickError(f"extends: {parent} extends itself")
    return _lay_over(_with_parents(read_mapping(parent), parent, (*children, parent)), values)


def load_study(files: Sequence[PathLike] = (), changes: Mapping[str, Any] | None = None) -> Study:
    """The study that `files` describe, by default the quick one, with `changes` laid over it."""
    paths = [find_study(file) for file in files or ["quick"]]
    own: dict[str, Any] = {}
    for layer in (*map(read_mapping, paths), changes or {}):
        own = _lay_over(own, layer)
    site = read_mapping(_SITE_FILE if _SITE_FILE.is_file() else PROJECT / _SITE_FILE)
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
        study = Study.parse(merge({"cluster": site}, _with_parents(own, paths[-1], ())))
    except MixpickError as error:
        problems += str(error).splitlines()
    if problems:
        raise MixpickError("\n".join(f"{paths[-1].name}: {problem}" for problem in problems))
    return study


def results_folder(study: Study) -> Path:
    return Path("results", study.name)


def _owner(files: Sequence[PathLike]) -> str:
    """The study's files, named so that moving the project changes nothing."""
    shipped = {find_study(name).resolve(): f"the {name} study" for name in SHIPPED}
    here = Path.cwd().resolve()
    paths = [find_study(file).resolve() for file in files or ["quick"]]
    return " + ".join(
        shipped.get(path) or str(path.relative_to(here) if path.is_relative_to(here) else path)
        for path in paths
    )


def require_own_results(study: Study, files: Sequence[PathLike]) -> None:
    """Refuse to work in a results folder that another study file has filled."""
    if study.name == "published":
        raise MixpickError("name: results/published is kept for the authors' results")
    marker = results_folder(study) / _OWNER_FILE
    if marker.exists() and (owner := marker.read_text(encoding="utf-8")) != _owner(files):
        raise MixpickError(
            f"{marker.parent} holds the results of {owner}. Give {_owner(files)} another `name` "
            f"or, if it is the same study in a new place, delete {marker}"
        )


def claim_results(study: Study, files: Sequence[PathLike]) -> None:
    write_text(results_folder(study) / _OWNER_FILE, _owner(files))


def last_start(study: Study) -> float:
    """When the workflow last began to run this study."""
    marker = results_folder(study) / _OWNER_FILE
    return marker.stat().st_mtime if marker.exists() else 0


def files_of(name_or_path: str) -> list[str]:
    """The files of a study that may also be named by its results folder."""
    marker = Path("results", name_or_path, _OWNER_FILE)
    if name_or_path in SHIPPED or Path(name_or_path).is_file() or not marker.is_file():
        return [name_or_path]
    owners = marker.read_text(encoding="utf-8").split(" + ")
    return [owner.removeprefix("the ").removesuffix(" study") for owner in owners]
