"""Rewrite the tables of docs/configuration.md from the study's schema.

python3 bootstrap.py python tools/write_configuration_reference.py
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import get_args, get_origin

from pydantic.fields import FieldInfo

from mixpick.settings import Settings
from mixpick.study.schema import Study

PAGE = Path(__file__).parents[1] / "docs" / "configuration.md"
MARK = "<!-- The rest is written by tools/write_configuration_reference.py. -->\n"
DOCUMENTED_ELSEWHERE = {"generators"}


def group_of(field: FieldInfo) -> type[Settings] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((k for k in kinds if isinstance(k, type) and issubclass(k, Settings)), None)


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return "" if value in (None, (), {}) else "`" + json.dumps(value).replace('"', "") + "`"


def tables(group: type[Settings], path: tuple[str, ...] = ()) -> Iterator[str]:
    fields = group.model_fields
    rows = [
        f"| `{key}` | {default_of(field)} | {' '.join(field.description.split())} |"
        for key, field in fields.items()
        if not group_of(field)
    ]
    if rows:
        title = f"`{'.'.join(path)}`" if path else "Top level"
        yield "\n".join([f"### {title}", "", "| Key | Default | Meaning |", "|---|---|---|", *rows])
    for key, field in fields.items():
        if (inner := group_of(field)) and key not in DOCUMENTED_ELSEWHERE:
            yield from tables(
                inner, (*path, key, *["<name>"] * (get_origin(field.annotation) is dict))
            )


def page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "\n" + "\n\n".join(tables(Study)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
