"""Run a command in the project's locked environment, installing whatever is missing first.

    python3 bootstrap.py snakemake --cores all
    python3 bootstrap.py --group test pytest -n 2

The arguments go to `uv run`, which keeps the environment in .venv. Needs nothing but Python.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
TOOLS = PROJECT / ".uv"
UV_REQUIREMENT = "uv>=0.14,<0.15"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    uv = TOOLS / "bin" / "uv"
    if not uv.exists():
        venv.create(TOOLS, with_pip=True)
        install = [str(TOOLS / "bin" / "python"), "-m", "pip", "install", "--quiet", UV_REQUIREMENT]
        subprocess.run(install, check=True)
    os.execv(uv, [str(uv), "run", "--project", str(PROJECT), "--locked", *sys.argv[1:]])


if __name__ == "__main__":
    main()
