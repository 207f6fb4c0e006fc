"""Record the code at hand as released, so that keys take its versions and not its digests.

    python3 bootstrap.py python tools/record_components.py

A component that is new, or has a new version, also gets its output recorded for the tests.
"""

import json
import sys
from pathlib import Path

from mixpick.files import read_json, write_json, write_text
from mixpick.locations import PACKAGE
from mixpick.store.code import inspect, with_imports
from mixpick.store.components import RELEASED

OUTPUTS = Path(__file__).parents[1] / "tests" / "core" / "component_outputs.json"


def versions() -> dict[str, int]:
    """The version of each component, by its module."""
    files = (path.relative_to(PACKAGE.parent) for path in sorted(PACKAGE.rglob("*.py")))
    modules = (".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)
    return {module: version for module in modules if (version := inspect(module).version)}


def digests() -> dict[str, str]:
    return {name: module.behaviour for name, module in sorted(with_imports(versions()).items())}


def record_outputs() -> None:
    recorded, lines = read_json(OUTPUTS), []
    for module, version in versions().items():
        if recorded.get(module, {}).get("version") != version:
            from component_probes import output_of

            recorded[module] = {"version": version, "output": output_of(module)}
        lines.append(f"{json.dumps(module)}: {json.dumps(recorded[module])}")
    write_text(OUTPUTS, "{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write_json(RELEASED, digests())
    if "--digests-only" not in sys.argv:
        record_outputs()
