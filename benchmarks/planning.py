"""How long the paper's study takes to plan, and how that grows with ten times the jobs.

python3 bootstrap.py python benchmarks/planning.py
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from mixpick.locations import PROJECT

TENFOLD = {"windows": 10_000_000, "seeds": list(range(30)), "generator_seeds": list(range(10))}


def plan(changes: dict) -> tuple[int, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(
            yaml.safe_dump({"name": "plan", "extends": "paper", **changes})
        )
        command = [sys.executable, "-m", "snakemake", "-n", "-s", PROJECT / "Snakefile"]
        command += ["--profile", PROJECT / "profiles" / "slurm", "--configfile", "study.yaml"]
        started = time.perf_counter()
        output = subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT, text=True)
        return int(re.findall(r"^total +(\d+)", output, re.M)[0]), time.perf_counter() - started


if __name__ == "__main__":
    for name, changes in {"paper": {}, "tenfold": TENFOLD}.items():
        print("{}: {:,} jobs in {:.1f} s".format(name, *plan(changes)))
