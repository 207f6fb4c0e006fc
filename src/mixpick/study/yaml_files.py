"""Finding a study's file, and reading it without YAML's traps.

Those are repeated keys, keys left empty, and `1e-3` taken for text.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from mixpick.errors import MixpickError, unknown
from mixpick.files import PathLike
from mixpick.locations import PROJECT

SHIPPED = {"quick": "config.yaml"} | {
    name: f"{name}.yaml" for name in ("laptop", "scout", "paper", "released")
}
MOST_BYTES = 1_000_000


def find_study(name_or_path: PathLike, beside: Path = Path()) -> Path:
    """The file of a shipped study, or else a path relative to `beside`."""
    if name_or_path in SHIPPED:
        return PROJECT / "config" / SHIPPED[str(name_or_path)]
    if (beside / name_or_path).is_file():
        return beside / name_or_path
    if Path(name_or_path).suffix:
        raise MixpickError(f"there is no study file {(beside / name_or_path).absolute()}")
    raise MixpickError(f"{unknown('study', str(name_or_path), SHIPPED)}, and no file has that name")


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, value in node.value:
            where = f"line {key.start_mark.line + 1}: {key.value!r}"
            if str(key.value) in seen:
                raise yaml.YAMLError(f"{where} is given twice; join the two")
            if value.value == "" and value.tag.endswith(":null"):
                raise yaml.YAMLError(f"{where} is empty; remove it, or write {{}} or null")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise MixpickError(f"{path} is over {MOST_BYTES / 1e6:g} MB, the limit of a study file")
        values = yaml.load(path.read_text(encoding="utf-8-sig"), _Loader)
    except yaml.MarkedYAMLError as error:
        where = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise MixpickError(f"cannot read {path}: {where}{problem}") from error
    except UnicodeError as error:
        raise MixpickError(f"cannot read {path}: save it as UTF-8") from error
    except (OSError, yaml.YAMLError, RecursionError) as error:
        raise MixpickError(f"cannot read {path}: {error}") from error
    if not isinstance(values, dict | None):
        raise MixpickError(f"{path} must hold keys and values, as in `name: my-study`")
    return values or {}
