"""Digests of Python modules, taken from their syntax trees without running any."""

import ast
import os
from collections.abc import Iterable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from mixpick.digests import digest, file_checksum
from mixpick.locations import PACKAGE
from mixpick.plugins import file_in, home_of, parse_source

# These carry work out but shape no result. Nor does one entry of a registry shape another's.
_PLUMBING = tuple(
    f"mixpick.{name}."
    for name in (
        *("errors", "files", "digests", "layout", "locations", "logs", "plugins", "settings"),
        *("store", "corpus.space", "generators.memory", "models.carried", "models.spec"),
        *("generators.registry", "models.registry", "benchmark.registry"),
    )
)
_DATA_SUFFIXES = frozenset({".csv", ".css", ".jinja", ".mplstyle"})


class Module(NamedTuple):
    whole: str
    """A digest of all its code. Comments, docstrings and formatting do not count."""
    behaviour: str
    """The same without the text of errors and log lines, and without the declarations of
    settings, which reach a key as values."""
    imports: frozenset[str]
    version: int | None
    """Its `VERSION`, if it declares one."""


def code_version(*modules: str) -> str:
    """A digest of all the code of `modules`, and of what they import."""
    return digest({name: module.whole for name, module in with_imports(modules).items()})


def with_imports(modules: Iterable[str]) -> dict[str, Module]:
    """`modules`, and all that they import from mixpick.

    A user's module is also followed into its own package, and into the working directory.
    Modules that are loaded by name, such as the generators and the models, are not followed.
    """
    found: dict[str, Module] = {}
    pending = set(modules)
    while pending:
        name = pending.pop()
        found[name] = inspect(name)
        pending |= found[name].imports - found.keys()
    return found


@cache
def inspect(module: str) -> Module:
    """A table or template beside a module is part of it, if the module holds the file's name."""
    top = module.partition(".")[0]
    home = PACKAGE.parent if top == "mixpick" else home_of(module)
    path = file_in(home, module)
    if path is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    tree = parse_source(path)
    nodes = list(ast.walk(tree))
    imported: set[str] = set()
    data = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imported.update([parent, *(f"{parent}.{alias.name}" for alias in node.names)])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            suffix = node.value[node.value.rfind(".") :]
            if suffix in _DATA_SUFFIXES and os.path.isfile(file := path.parent / node.value):  # noqa: PTH113 (never raises)
                data[node.value] = file_checksum(file)

    def is_followed(name: str) -> bool:
        if name.partition(".")[0] == "mixpick":
            counts = name != "mixpick" and not f"{name}.".startswith(_PLUMBING)
            return counts and bool(file_in(PACKAGE.parent, name))
        own = name.partition(".")[0] == top or (top != "mixpick" and home == Path.cwd())
        return own and bool(file_in(home, name))

    whole = digest(_structure(tree), data)
    _strip(nodes, is_settings=top == "mixpick" and path.name == "settings.py")
    imports = frozenset(filter(is_followed, imported))
    version = _version(tree) if top == "mixpick" else None
    return Module(whole, digest(_structure(tree), data), imports, version)


def _strip(nodes: Iterable[ast.AST], is_settings: bool) -> None:
    for node in nodes:
        match node:
            case ast.Raise(exc=ast.Call() as call):
                call.args = [each for each in call.args if not _is_text(each)]
            case ast.Call(func=ast.Attribute(value=ast.Name(id="logger"))):
                node.args = [each for each in node.args if not _is_text(each)]
            case ast.ClassDef() if is_settings:
                node.body = [each for each in node.body if not isinstance(each, ast.AnnAssign)]


def _is_text(node: ast.AST) -> bool:
    is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_plain or isinstance(node, ast.JoinedStr)


def _version(tree: ast.Module) -> int | None:
    for node in tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id="VERSION")], value=ast.Constant(int(version))):
                return version
    return None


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
