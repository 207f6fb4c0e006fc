import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from mixpick.locations import PROJECT
from mixpick.settings import merge

MINIATURE = Path(__file__).with_name("miniature.yaml")


@dataclass
class Project:
    """A copy of the checkout, package included, that a test may edit and move."""

    folder: Path

    @classmethod
    def fresh(cls, folder):
        for part in ("config", "envs", "examples", "profiles", "src", "workflow"):
            shutil.copytree(PROJECT / part, folder / part, ignore=shutil.ignore_patterns("*.pyc"))
        for file in (PROJECT / "Snakefile", PROJECT / "slurm", MINIATURE):
            shutil.copy(file, folder, follow_symlinks=False)
        return cls(folder)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder, symlinks=True))

    @property
    def results(self):
        return self.folder / "results" / "miniature"

    def configure(self, **changes):
        path = self.folder / MINIATURE.name
        path.write_text(yaml.safe_dump(merge(yaml.safe_load(path.read_text()), changes)))

    def edit(self, file, old, new):
        text = (self.folder / file).read_text()
        assert old in text
        (self.folder / file).write_text(text.replace(old, new, 1))

    def start(self, *arguments, study=MINIATURE.name, environment=None, output=subprocess.PIPE):
        command = [sys.executable, "-m", "snakemake", *map(str, arguments)]
        return subprocess.Popen(
            command + (["--configfile", study] if study else []),
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(self.folder / "src"), **(environment or {})},
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output, _ = process.communicate()
        assert (process.returncode == 0) == succeeds, output
        return output

    def plan(self, *arguments, **options):
        """The jobs that would run, each named as in `train_model moirai ets 42`."""
        output = self.run(*arguments, "-n", **options)
        jobs = set()
        for rule, lines in re.findall(
            r"^ *(?:local)?rule (\w+):\n((?: +\w+: .*\n)+)", output, re.M
        ):
            wildcards = re.findall(r"=([^,\s]+)", "".join(re.findall(r"wildcards: .*", lines)))
            jobs.add(" ".join([rule, *wildcards]))
        # A rule with a message shows only in the table of counts.
        counts = dict(re.findall(r"^(\w+) +(\d+)$", output, re.M))
        total = int(counts.pop("total", 0))
        jobs |= counts.keys() - {job.split()[0] for job in jobs}
        assert len(jobs) == total, output
        return jobs - {"all"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:  # On one worker, or each would run the miniature for itself.
        if "finished" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("miniature"))


@pytest.fixture
def project(tmp_path):
    return Project.fresh(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The miniature study, run to its end. Tests that change anything work on a copy."""
    project = Project.fresh(tmp_path_factory.mktemp("finished"))
    project.run("--cores", 2)
    return project


@pytest.fixture
def moved(finished, tmp_path):
    return finished.copy(tmp_path / "moved")
