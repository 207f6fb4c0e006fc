"""bootstrap.py with the real uv, on a toy project whose packages are local and empty."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from mixpick.locations import PROJECT

TOOLS = Path(sys.prefix).with_name(".uv")
TOY = """
[project]
name = "toy"
version = "1"
requires-python = ">=3.11"
dependencies = ["torch"]
[dependency-groups]
more = ["extra"]
[tool.uv]
no-index = true
find-links = ["wheels"]
"""
LIST = (
    "from importlib.metadata import distributions as d; print(*(x.name + x.version for x in d()))"
)


def write_wheel(folder, name, version, *requires):
    stem = f"{name.replace('-', '_')}-{version}"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{stem}.dist-info/{file}", text)


@pytest.mark.skipif(not TOOLS.exists(), reason="needs an environment that bootstrap.py made")
def test_a_users_own_torch_stays_until_its_file_goes(tmp_path):
    (wheels := tmp_path / "wheels").mkdir()
    write_wheel(wheels, "torch", "2", "nvidia-cu13")
    write_wheel(wheels, "torch", "1", "nvidia-cu12")
    for name in ("nvidia-cu12", "nvidia-cu13", "extra"):
        write_wheel(wheels, name, "0")
    (tmp_path / "pyproject.toml").write_text(TOY)
    (tmp_path / ".uv").symlink_to(TOOLS)
    shutil.copy(PROJECT / "bootstrap.py", tmp_path)
    alone = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "UV_OFFLINE": "1"}

    def call(*command):
        done = subprocess.run(command, cwd=tmp_path, env=alone, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def installed(*options):
        return set(call(sys.executable, "bootstrap.py", *options, "python", "-c", LIST).split())

    call(TOOLS / "bin/uv", "lock")
    assert installed() == {"torch2", "nvidia-cu130"}
    (tmp_path / "torch.txt").write_text("torch==1\n")
    assert installed() == installed() == {"torch1", "nvidia-cu120"}
    assert installed("--group", "more") == {"torch1", "nvidia-cu120", "extra0"}
    shutil.rmtree(tmp_path / ".venv")
    assert installed() == {"torch1", "nvidia-cu120"}
    (tmp_path / "torch.txt").unlink()
    assert installed() == {"torch2", "nvidia-cu130"}
