"""Copies of the checkout in which tests run the workflow."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

from mixpick.locations import PROJECT
from mixpick.settings import merge
from mixpick.study.targets import TARGETS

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

    @property
    def environment(self):
        # With bytecode, or each job would compile the package again.
        return {**os.environ, "PYTHONPATH": str(self.folder / "src"), "PYTHONDONTWRITEBYTECODE": ""}

    def configure(self, file=MINIATURE.name, **changes):
        values = yaml.safe_load((self.folder / MINIATURE.name).read_text())
        (self.folder / file).write_text(yaml.safe_dump(merge(values, changes)))

    def edit(self, file, old, new):
        text = (self.folder / file).read_text()
        assert old in text
        (self.folder / file).write_text(text.replace(old, new, 1))

    def start(self, *arguments, study=MINIATURE.name, environment=None, output=subprocess.PIPE):
        command = [sys.executable, "-m", "snakemake", *map(str, arguments)]
        return subprocess.Popen(
            command + (["--configfile", study] if study else []),
            cwd=self.folder,
            env=self.environment | (environment or {}),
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
        return jobs_in(self.run(*arguments, "-n", **options))

    def jobs_run(self, *arguments, **options):
        return jobs_in(self.run(*arguments, "--cores", 2, **options))

    def mixpick(self, *arguments):
        command = [sys.executable, "-c", "from mixpick.cli import main; main()", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    def release(self):
        """Record the code as it is now, as a release does."""
        tool = [sys.executable, PROJECT / "tools/record_components.py", "--digests-only"]
        subprocess.run(tool, cwd=self.folder, env=self.environment, check=True)


def jobs_in(output):
    jobs = set()
    for rule, lines in re.findall(r"^ *(?:local)?rule (\w+):\n((?: +\w+: .*\n)+)", output, re.M):
        wildcards = re.findall(r"=([^,\s]+)", "".join(re.findall(r"wildcards: .*", lines)))
        jobs.add(" ".join([rule, *wildcards]))
    # A rule with a message shows only in the table of counts.
    counts = {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", output, re.M)}
    unnamed = counts.keys() - {"total"} - {job.split()[0] for job in jobs}
    assert len(jobs) + sum(map(counts.get, unnamed)) == counts.get("total", 0), output
    return (jobs | unnamed) - TARGETS.keys()
