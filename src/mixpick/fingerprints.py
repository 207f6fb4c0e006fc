"""Short digests of settings and of code, which decide what is stale."""

import ast
import hashlib
import json
import os
import re
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from mixpick.locations import PACKAGE
from mixpick.plugins import file_in, home_of, parse_source

# These carry work out but shape no result, so editing them must not cost a rerun.
_PLUMBING = frozenset(
    f"mixpick.{name}" for name in ("errors", "files", "fingerprints", "logs", "plugins", "settings")
) | {"mixpick.corpus.space", "mixpick.generators.memory"}
# A model's settings reach its jobs as values, and these modules hold nothing else that shapes one.
_MODEL_SETTINGS = re.compile(r"mixpick\.models\.(\w+\.)?settings")
_DATA_SUFFIXES = frozenset({".csv", ".css", ".jinja", ".mplstyle"})


def digest(*values: Any) -> str:
    """A digest of JSON values that ignores the order of keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_version(*modules: str) -> str:
    """A digest of `modules` and of all that they import from mixpick, without running any.

    A user's module is followed into its own package, and into the working directory.
    Comments, docstrings and formatting do not count. A table or template beside a module counts
    if the module holds its file name as a string. Modules that are loaded by name, such as the
    generators and the models, are not followed: name the ones that matter.
    """
    versions: dict[str, str] = {}
    pending = set(modules)
    while pending:
        module = pending.pop()
        versions[module], imported = _inspect(module)
        pending |= imported - versions.keys() - _PLUMBING
    return digest(versions)


@cache
def _inspect(module: str) -> tuple[str, frozenset[str]]:
    """A module's own digest, and those of its imports that are followed."""
    top = module.partition(".")[0]
    home = PACKAGE.parent if top == "mixpick" else home_of(module)
    path = file_in(home, module)
    if path is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    tree = parse_source(path)
    imported: set[str] = set()
    data = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imported.update([parent, *(f"{parent}.{alias.name}" for alias in node.names)])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            suffix = node.value[node.value.rfind(".") :]
            if suffix in _DATA_SUFFIXES and os.path.isfile(file := path.parent / node.value):  # noqa: PTH113 (never raises)
                data[node.value] = hashlib.sha256(file.read_bytes()).hexdigest()

    def is_followed(name: str) -> bool:
        if name.partition(".")[0] == "mixpick":
            counts = name != "mixpick" and not _MODEL_SETTINGS.fullmatch(name)
            return counts and bool(file_in(PACKAGE.parent, name))
        own = name.partition(".")[0] == top or (top != "mixpick" and home == Path.cwd())
        return own and bool(file_in(home, name))

    return digest(_structure(tree), data), frozenset(filter(is_followed, imported))


def file_version(path: Path) -> str:
    """A digest of one file's code."""
    return digest(_structure(parse_source(path)))


def _structure(node: Any) -> Any:
    """A syntax tree as plain values. `ast.dump` and `ast.unparse` vary with Python's version."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.JoinedStr):  # Some versions pad an f-string with empty text.
        return ["f", *(part for part in _structure(node.values) if part != "''")]
    if isinstance(node, ast.AST):
        fields = {name: _structure(value) for name, value in ast.iter_fields(node) if value}
        return [type(node).__name__, {name: value for name, value in fields.items() if value}]
    if isinstance(node, list):
        return [_structure(item) for item in node if not _is_docstring(item)]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
