"""Digests of Python modules, taken from their syntax trees without running any."""

import ast
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from mixpick.digests import digest, file_checksum
from mixpick.errors import MixpickError
from mixpick.layout import RESULTS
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
_DATA_SUFFIXES = (".csv", ".css", ".jinja", ".mplstyle")
_USERS_DATA_SUFFIXES = (
    *_DATA_SUFFIXES,
    *(".tsv", ".txt", ".dat", ".json", ".toml", ".yaml", ".yml", ".xlsx", ".parquet", ".arrow"),
    *(".npy", ".npz", ".mat", ".h5", ".pkl", ".pt", ".pth", ".safetensors"),
)
_INSTALLED = frozenset({"site-packages", "dist-packages", "lib-dynload"})
MOST_FILES_IN_A_FOLDER = 10_000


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

    A user's module is also followed into its own package, and into all that is not installed.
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
    """A data file is part of a module that holds its path, from the module's folder or, for a
    user's module, from the working directory."""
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
    suffixes = _DATA_SUFFIXES if top == "mixpick" else _USERS_DATA_SUFFIXES
    folders = [path.parent] if top == "mixpick" else [path.parent, Path.cwd()]
    for node in nodes:
        if isinstance(node, ast.Import):
            imported.update(name for alias in node.names for name in _reached_by(alias))
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imported.update([parent, *(f"{parent}.{alias.name}" for alias in node.names)])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            files = _files_at(node.value, folders) if node.value.endswith(suffixes) else []
            if files:
                data[node.value] = "".join(sorted(set(map(file_checksum, files))))

    def is_followed(name: str) -> bool:
        if name.partition(".")[0] == "mixpick":
            counts = name != "mixpick" and not f"{name}.".startswith(_PLUMBING)
            return counts and bool(file_in(PACKAGE.parent, name))
        if name.partition(".")[0] == top and file_in(home, name):
            return True
        return top != "mixpick" and _is_users(name)

    whole = digest(_structure(tree), data)
    _strip(nodes, is_settings=top == "mixpick" and path.name == "settings.py")
    imports = frozenset(filter(is_followed, imported))
    version = _version(tree) if top == "mixpick" else None
    return Module(whole, digest(_structure(tree), data), imports, version)


def files_named_in(options: Any) -> list[Path]:
    """The files that the options of a user's generator or model name, at any depth.

    A folder stands for the files in it.
    """
    if isinstance(options, dict):
        return files_named_in([options[key] for key in sorted(options)])
    if isinstance(options, list):
        return [file for each in options for file in files_named_in(each)]
    if not isinstance(options, str) or options.endswith(".log"):
        return []
    return _files_at(options, [Path()]) or _files_under(options)


def _files_under(text: str) -> list[Path]:
    """A folder that holds the project or its results, such as "" or "/", is not taken for data."""
    folder = os.path.expanduser(text)  # noqa: PTH111
    if not os.path.isdir(folder):  # noqa: PTH112
        return []
    if any(own.resolve().is_relative_to(Path(folder).resolve()) for own in (Path(), RESULTS)):
        return []

    def counts(name: str) -> bool:
        return not name.startswith(".") and not name.endswith(".log") and name != "__pycache__"

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = filter(counts, folders)
        found += filter(os.path.isfile, (Path(parent, name) for name in filter(counts, names)))
        if len(found) > MOST_FILES_IN_A_FOLDER:
            raise MixpickError(
                f"the folder {text} under `options` has over {MOST_FILES_IN_A_FOLDER:,} files, too "
                "many to check for changes: name a smaller folder, or pack them into one file"
            )
    return sorted(found)


def _files_at(text: str, folders: Iterable[Path]) -> list[Path]:
    """Unlike `Path`'s methods, these take any text without raising."""
    paths = (folder / os.path.expanduser(text) for folder in folders)  # noqa: PTH111
    return list(filter(os.path.isfile, paths))


def _reached_by(alias: ast.alias) -> list[str]:
    """`import a.b` gives the importer `a` as well."""
    parts = alias.name.split(".")
    return [alias.name] if alias.asname else list(accumulate(parts, "{}.{}".format))


def _is_users(module: str) -> bool:
    """Whether it lies in the working directory, on PYTHONPATH or in an editable install."""
    if module.partition(".")[0] in (*sys.stdlib_module_names, "__main__"):
        return bool(file_in(Path.cwd(), module))
    with suppress(ValueError):  # An optional import, or a name that is no module.
        return _INSTALLED.isdisjoint(home_of(module).parts)
    return False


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
