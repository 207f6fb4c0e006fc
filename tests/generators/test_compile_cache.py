"""Real processes on a private copy of the package, whose waveform family compiles quickly."""

import os
import shutil
import subprocess
import sys

import pytest

from mixpick.locations import PACKAGE, PROJECT

SMALL_FAMILY = """
import numpy as np
from mixpick.generators.jit import compiled
from mixpick.generators.ranges import FamilyRanges
from mixpick.generators.signals import total

class Ranges(FamilyRanges):
    level: float = 1.0

@compiled
def draw(rng, ranges, length):
    y = np.empty(length)
    for i in range(length):
        y[i] = ranges.level
    y[0] = total(y)
    return y
"""
DRAW = """
import mixpick
from mixpick.generators.kernels import family_kernel
value = mixpick.generate("waveform", 1, length=16)[0, 0]
print(int(value), "loaded" if family_kernel("waveform").stats.cache_hits else "compiled")
"""


@pytest.fixture
def package(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "mixpick", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(PROJECT / "config", tmp_path / "mixpick/project/config")
    (tmp_path / "mixpick/generators/waveform.py").write_text(SMALL_FAMILY)
    return tmp_path / "mixpick"


def run(package, script=DRAW, jobs=1):
    home = package.parent / "home"
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    options = {"cwd": package.parent, "env": environment, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(jobs)]
    outputs = [process.communicate()[0].strip() for process in processes]
    assert [process.returncode for process in processes] == [0] * jobs
    return outputs


def test_jobs_that_start_at_once_leave_a_cache_that_loads_and_survives_damage(package):
    assert [output.split()[0] for output in run(package, jobs=3)] == ["16"] * 3
    assert run(package) == ["16 loaded"]
    (data,) = package.glob("generators/__pycache__/*.nbc")
    data.write_bytes(data.read_bytes()[:100])
    assert run(package) == ["16 compiled"]
    assert run(package) == ["16 loaded"]


def test_an_edit_to_a_shared_function_never_meets_a_stale_kernel(package):
    edit = """
import pathlib, mixpick.generators.waveform
path = pathlib.Path("mixpick/generators/signals.py")
path.write_text(path.read_text().replace("result = 0.0", "result = 100.0"))
"""
    assert run(package) == ["16 compiled"]
    # This process runs the old code, and must not store it under the new code's name.
    assert run(package, edit + DRAW) == ["16 compiled"]
    assert run(package) == ["116 compiled"]


def test_no_writable_folder_is_needed(package):
    # Files in the folders' places stop even a user who may write anywhere.
    (package / "generators/__pycache__").touch()
    (package.parent / "home").touch()
    assert run(package) == ["16 compiled"]
    assert not list(package.parent.rglob("*.nbi"))


def test_editing_one_family_changes_only_its_own_code_version(package):
    versions = """
from mixpick.store.code import code_version
for name in ("ets", "sde"):
    print(code_version("mixpick.corpus.synthetic", f"mixpick.generators.{name}"))
"""
    before = run(package, versions)[0].split()
    with (package / "generators/ets.py").open("a") as source:
        source.write("BURN_IN = 201\n")
    after = run(package, versions)[0].split()
    assert (before[0] == after[0], before[1] == after[1]) == (False, True)
