"""Users' own code, named as `module:name` and looked for in the working directory first."""

import ast
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from mixpick.errors import MixpickError, unknown


def _search_working_directory() -> None:
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))


def file_in(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    candidates = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((path for path in candidates if path.is_file()), None)


def home_of(module: str) -> Path:
    """The folder from which `module` would be imported. Finding it runs none of its code."""
    _search_working_directory()
    spec = find_spec(module.partition(".")[0])
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    for place in places:
        if file_in(Path(place).parent, module):
            return Path(place).parent
    raise MixpickError(f"there is no Python module {module!r} in {Path.cwd()}, nor is it installed")


def parse_source(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise MixpickError(f"{path}, line {error.lineno}: {error.msg}") from error


def module_name(reference: str) -> str:
    return reference.partition(":")[0]


def require_defined(reference: str) -> str:
    """Check that `module:name` exists, without importing it, so that planning stays quick."""
    module, _, name = reference.partition(":")
    parts = (*module.split("."), name)
    if module.endswith(".py") or not all(map(str.isidentifier, parts)):
        raise MixpickError(
            f"expected module:name, without .py, as in my_code:bursts, got {reference!r}"
        )
    path = file_in(home_of(module), module)
    assert path is not None
    defined, callables = set(), set()
    for node in ast.walk(parse_source(path)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            callables.add(node.name)
        elif isinstance(node, ast.alias):
            defined.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
    if not {name, "*", "__getattr__"} & (defined | callables):
        raise MixpickError(f"{path.name}: {unknown('name', name, sorted(callables))}")
    return reference


def load_module(module: str) -> ModuleType:
    if not module.startswith("mixpick."):
        _search_working_directory()
    return import_module(module)


def load(reference: str) -> Any:
    module, _, name = reference.partition(":")
    try:
        return getattr(load_module(module), name)
    except (ImportError, AttributeError) as error:
        raise MixpickError(f"cannot load {reference}: {error}") from error
