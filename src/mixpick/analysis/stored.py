"""Statistics as JSON files. Each is a dataclass, which one job computes and others render."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from mixpick.analysis.results import Unavailable
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, require_format, write_text
from mixpick.layout import Layout

FORMAT_VERSION = 1
Record = TypeVar("Record")


@dataclass(frozen=True)
class Missing:
    """Stands in for a statistic that does not follow from the study."""

    reason: str


def attempt(compute: Callable[[], Record]) -> Record | Missing:
    try:
        return compute()
    except Unavailable as reason:
        return Missing(str(reason))


def require(record: Record | Missing) -> Record:
    if isinstance(record, Missing):
        raise Unavailable(record.reason)
    return record


def save(record: Any, out: PathLike) -> None:
    """Numbers keep every digit, so what is rendered from the file is what was computed."""
    content = {"format": FORMAT_VERSION, **_fields(record)}
    write_text(out, json.dumps(content, default=_fields) + "\n")


def load(kind: type[Record], name: str, folder: PathLike, benchmark: str | None) -> Record:
    """The record in `statistics/<name>.json` of one of a study's benchmarks."""
    path = Layout(Path(folder)).scored(benchmark) / "statistics" / f"{name}.json"
    content = read_json(path)
    require_format(path, content, FORMAT_VERSION)
    try:
        return TypeAdapter(kind).validate_python(content)
    except ValidationError as error:
        raise MixpickError(f"{path} is damaged: delete it, and run the study again") from error


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
