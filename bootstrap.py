"""Run a command in the project's locked environment, installing whatever is missing first.

    python3 bootstrap.py snakemake --cores all
    python3 bootstrap.py --group test pytest -n 2

The arguments go to `uv run`, which keeps the environment in .venv. Needs nothing but Python.
If there is a torch.txt beside this file, the torch that it requires replaces the locked one.
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
TOOLS = PROJECT / ".uv"
UV = TOOLS / "bin" / "uv"
ENVIRONMENT = PROJECT / os.environ.get("UV_PROJECT_ENVIRONMENT", ".venv")
WANTED_TORCH, INSTALLED_TORCH = PROJECT / "torch.txt", ENVIRONMENT / "torch.txt"
PART_OF_TORCH = r"(?:torch|(?:pytorch-)?triton[\w-]*|nvidia-[\w-]+|cuda-[\w-]+)"
UV_REQUIREMENT = "uv>=0.14,<0.15"


def uv(*arguments: object, capture: bool = False) -> str:
    done = subprocess.run(
        [UV, *map(str, arguments)], stdout=subprocess.PIPE if capture else None, text=True
    )
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.exists() else ""


def remove_torch() -> None:
    """With its CUDA libraries, since those of two builds have other names but the same files."""
    listed = uv("pip", "freeze", "--quiet", "--python", ENVIRONMENT, capture=True)
    if names := re.findall(rf"^({PART_OF_TORCH})[= ]", listed, re.MULTILINE):
        uv("pip", "uninstall", "--python", ENVIRONMENT, *names)
    INSTALLED_TORCH.unlink(missing_ok=True)


def install_all_but_torch(arguments: list[str]) -> None:
    groups, rest = [], iter(arguments)
    for option in rest:
        if not option.startswith("-"):
            break
        if "group" in option or "extra" in option:
            takes_a_name = option.endswith(("-group", "-extra"))
            groups += [option, next(rest, "")] if takes_a_name else [option]
    locked = re.findall(rf'^name = "({PART_OF_TORCH})"', text_of(PROJECT / "uv.lock"), re.MULTILINE)
    skipped = (f"--no-install-package={name}" for name in locked)
    uv("sync", "--quiet", "--project", PROJECT, "--locked", "--inexact", *skipped, *groups)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not UV.exists():
        venv.create(TOOLS, with_pip=True)
        install = [str(TOOLS / "bin" / "python"), "-m", "pip", "install", "--quiet", UV_REQUIREMENT]
        subprocess.run(install, check=True)
    wanted = text_of(WANTED_TORCH)
    if wanted:
        install_all_but_torch(sys.argv[1:])
    if wanted != text_of(INSTALLED_TORCH):
        remove_torch()
        if wanted:
            uv("pip", "install", "--python", ENVIRONMENT, "--requirements", WANTED_TORCH)
            INSTALLED_TORCH.write_text(wanted, encoding="utf-8")
    syncing = "--no-sync" if wanted else "--locked"
    os.execv(UV, [str(UV), "run", "--project", str(PROJECT), syncing, *sys.argv[1:]])


if __name__ == "__main__":
    main()
