"""Write the conda environments in envs/ from uv.lock, so that both install the same versions.

python3 bootstrap.py python tools/export_environments.py
"""

import os
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parents[1]
GROUPS = {"mixpick": [], "reference": ["--group", "reference", "--no-emit-package", "uni2ts"]}
HEADER = """\
# Written from uv.lock by tools/export_environments.py. The post-deploy script adds the rest.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
"""


def environment(name: str) -> str:
    command = [os.environ.get("UV", "uv"), "export", "--frozen", "--no-emit-project", *GROUPS[name]]
    command += ["--no-hashes", "--no-annotate", "--no-header"]
    pins = subprocess.run(command, cwd=PROJECT, check=True, capture_output=True, text=True).stdout
    return HEADER + "".join(f"      - {pin}\n" for pin in pins.splitlines())


if __name__ == "__main__":
    for each in GROUPS:
        (PROJECT / "envs" / f"{each}.yaml").write_text(environment(each))
