"""Installs with plain pip, outside the checkout. The dependencies are this environment's."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest

from mixpick.locations import PACKAGE, PROJECT


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_plans_the_papers_study_and_runs_one_in_an_empty_folder(tmp_path, source):
    if source == "git" and not (PROJECT / ".git").exists():
        pytest.skip("needs a clone")
    venv.create(home := tmp_path / "environment", with_pip=True)
    if source == "wheel":
        call(home / "bin/pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, PROJECT)
    requirement = next(tmp_path.glob("*.whl"), f"git+{PROJECT.as_uri()}")
    call(home / "bin/pip", "install", "--no-deps", requirement)
    (site,) = home.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (work := tmp_path / "work").mkdir()

    def run(*arguments):
        return call(home / "bin/mixpick", "run", *arguments, cwd=work)

    plan = run("--profile", "slurm", "-n")
    assert f"{site}/mixpick/project/profiles/slurm" in plan
    assert "results/paper/runs/chronos/real25/seed44" in plan
    assert "results/quick/runs/moirai/real/seed43" in run("-n")
    (work / "days.csv").write_text(
        "date,y\n" + "".join(f"2024-01-{n:02},7\n" for n in range(1, 32))
    )
    call(home / "bin/mixpick", "forecast", "days.csv", "--horizon=1", "--out=out.csv", cwd=work)
    assert '"2024-02-01",7,7,' in (work / "out.csv").read_text()
    if source == "wheel":
        shutil.copy(Path(__file__).with_name("miniature.yaml"), work)
        output = run("--configfile", "miniature.yaml", "--config", "train_on=[real]")
        assert "The answer is in results/miniature/report.html" in output
        assert "small-scale study" in (work / "results/miniature/report.html").read_text()


def test_what_the_package_imports_is_declared():
    imported = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [getattr(node, "module", None) or alias.name for alias in node.names]
                imported |= {module.partition(".")[0] for module in modules}
    # The crosscheck's own group brings the first two, and numba and jinja2 bring the others.
    imported -= {"chronos", "uni2ts", "llvmlite", "markupsafe", "mixpick"}
    providers = packages_distributions()
    needed = {providers[name][0] for name in imported - sys.stdlib_module_names}
    declared = {re.match(r"[\w-]+", each)[0] for each in requires("mixpick")}
    assert {name.lower().replace("_", "-") for name in needed} <= declared
