"""Run the tests with every dependency at the lower bound that pyproject.toml gives it.

    python3 bootstrap.py python tools/try_lower_bounds.py [pytest's arguments]

Upstream's libraries need newer versions, so the tests that compare with them are skipped.
"""

import os
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parents[1]

if __name__ == "__main__":
    described = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    pins = [each.replace(">=", "==") for each in described["project"]["dependencies"]]
    tools = [each for each in described["dependency-groups"]["test"] if isinstance(each, str)]
    command = [os.environ.get("UV", "uv"), "run", "--isolated", "--no-project"]
    command += ["--compile-bytecode", "--with-editable", str(PROJECT)]
    command += [f"--with={each}" for each in (*pins, *tools)]
    os.chdir(PROJECT)
    os.execvp(command[0], [*command, "pytest", *sys.argv[1:]])
