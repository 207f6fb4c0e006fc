"""Rewrite the reference in docs/python.md from the docstrings.

python3 bootstrap.py python tools/write_python_reference.py
"""

import ast
import inspect
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import mixpick
from mixpick.analysis.results import Results
from mixpick.models.forecaster import Forecaster
from mixpick.series.reading import OwnData

PAGE = Path(__file__).parents[1] / "docs" / "python.md"
MARK = "<!-- The rest is written by tools/write_python_reference.py. -->\n"
# What the functions return. Of each class, only these members are for users.
RETURNED = {"Forecaster": Forecaster, "OwnData": OwnData, "Results": Results}
MEMBERS = {
    "Benchmark": ("open", "from_series"),
    "Corpus": ("read",),
    "Forecaster": ("predict", "context"),
    "OwnData": ("freq", "series", "summary"),
    "Results": ("models", "trained", "ranked", "score", "reference_score", "tasks", "cautions"),
}


def heading(name: str, thing: Any) -> str:
    """The name, and the arguments without their types."""
    try:
        arguments = inspect.signature(thing)
    except (TypeError, ValueError):
        return f"`{name}`"
    plain = [
        each.replace(annotation=each.empty)
        for each in arguments.parameters.values()
        if each.name != "self"
    ]
    return f"`{name}{arguments.replace(parameters=plain, return_annotation=arguments.empty)}`"


def text(docstring: str | None) -> str:
    """Without the examples that are there for doctest."""
    return re.sub(r"\n*>>>.*", "", inspect.cleandoc(docstring or ""), flags=re.S)


def attribute_text(owner: type, name: str) -> str:
    (definition,) = ast.parse(inspect.getsource(owner)).body
    for field, after in pairwise(definition.body):
        if isinstance(field, ast.AnnAssign) and field.target.id == name:
            return text(after.value.value)
    return text(getattr(owner, name).__doc__)


def sections() -> Iterator[str]:
    public = {name: getattr(mixpick, name) for name in sorted(mixpick.__all__, key=str.lower)}
    for name, thing in (public | RETURNED).items():
        yield f"### {name}"
        if name not in (*RETURNED, "Benchmark", "MixpickError"):
            yield heading(f"mixpick.{name}", thing)
        yield text(thing.__doc__)
        for member in MEMBERS.get(name, ()):
            found = getattr(thing, member, None)
            shown = heading(f"{name}.{member}", found if inspect.isroutine(found) else None)
            yield f"{shown}: {attribute_text(thing, member)}"


def page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "\n" + "\n\n".join(sections()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
