"""Short digests of settings and of code, which decide what is stale."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent
# These carry work out but shape no result, so editing them must not cost a rerun.
_PLUMBING = frozenset(
    f"mixpick.{name}" for name in ("errors", "files", "fingerprints", "logs", "settings")
)
_DATA_SUFFIXES = frozenset({".csv", ".css", ".jinja", ".mplstyle"})


def digest(*values: Any) -> str:
    """A digest of JSON values that ignores the order of keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_version(*modules: str) -> str:
    """A digest of `modules` and of all that they import from mixpick, without running any.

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


def _source_file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    candidates = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((path for path in candidates if path.is_file()), None)


@cache
def _inspect(module: str) -> tuple[str, frozenset[str]]:
    """A module's own digest, and the mixpick modules that it imports."""
    path = _source_file(module)
    if path is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    tree = _WithoutDocstrings().visit(ast.parse(path.read_bytes()))
    imported: set[str] = set()
    data = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported.add(node.module)
            imported.update(f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            suffix = node.value[node.value.rfind(".") :]
            if suffix in _DATA_SUFFIXES and (file := path.parent / node.value).is_file():
                data[node.value] = file.read_text(encoding="utf-8")
    ours = (name for name in imported if name.startswith("mixpick.") and _source_file(name))
    return digest(ast.unparse(tree), data), frozenset(ours)


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
