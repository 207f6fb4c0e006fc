"""Rewrite the tables of docs/configuration.md from the study's schema.

python3 bootstrap.py python tools/write_configuration_reference.py
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import get_args, get_origin

from pydantic.fields import FieldInfo

from mixpick.models.registry import MODELS, spec_of
from mixpick.models.settings import ModelSettings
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


def tables(group: type[Settings], path: tuple[str, ...] = (), groups: bool = True) -> Iterator[str]:
    fields = group.model_fields
    if issubclass(group, ModelSettings) and groups:  # What all models have is listed once.
        shared = {key for key, field in ModelSettings.model_fields.items() if not group_of(field)}
        fields = {key: field for key, field in fields.items() if key not in shared}
    rows = [
        f"| `{key}` | {default_of(field)} | {' '.join(field.description.split())} |"
        for key, field in fields.items()
        if not group_of(field)
    ]
    if rows:
        title = f"`{'.'.join(path)}`" if path else "Top level"
        yield "\n".join([f"### {title}", "", "| Key | Default | Meaning |", "|---|---|---|", *rows])
    for key, field in fields.items():
        if key == "models":
            yield from tables(ModelSettings, (key, "<name>"), groups=False)
            for kind in MODELS:
                yield from tables(spec_of(kind).settings, (key, kind))
        elif groups and (inner := group_of(field)) and key not in DOCUMENTED_ELSEWHERE:
            yield from tables(
                inner, (*path, key, *["<name>"] * (get_origin(field.annotation) is dict))
            )


def page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "\n" + "\n\n".join(tables(Study)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
