"""Reading YAML without its traps: repeated keys, keys left empty, and `1e-3` taken for text."""

import re
from pathlib import Path
from typing import Any

import yaml

from mixpick.errors import MixpickError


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
        with path.open("rb") as file:
            values = yaml.load(file, _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise MixpickError(f"cannot read {path}: {error}") from error
    if not isinstance(values, dict | None):
        raise MixpickError(f"{path} must hold keys and values, as in `name: my-study`")
    return values or {}
