"""Every feature through every interface: its start-up, a small and a large input, and its memory.

    python3 bootstrap.py --group reference python benchmarks/sweep

Each figure is one whole process on one core, from its start to its exit. Start-up is the time on
the least input that the feature accepts. Memory is the peak of the largest process on the large
input. Prints a Markdown table.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from sizes import SIZES
from steps import FIRST_USE, Step, steps


class Measured(NamedTuple):
    seconds: float
    megabytes: float


def measure(step: Step, folder: Path) -> Measured:
    """This process imports nothing large, for a child's peak memory starts from its parent's."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(step.command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            sys.exit(f"{step.command} failed in {folder}:\n{output.read()}")
    print(f"{folder.name}: {step.feature}, {step.interface}: {seconds:.1f} s", file=sys.stderr)
    return Measured(seconds, usage.ru_maxrss / 1024)


def sweep(scratch: Path) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(scratch / "compiled")
    first_use = measure(FIRST_USE, scratch)
    rows = defaultdict(list)
    for name, size in SIZES.items():
        for step in steps(name, size):
            measured = measure(step, scratch / name)
            if step.feature:
                rows[step.feature, step.interface].append(measured)
    print("| Feature | Interface | Start-up, s | Small, s | Large, s | Peak, MB |")
    print("|---|---|--:|--:|--:|--:|")
    seconds, megabytes = first_use
    print(f"| {FIRST_USE.feature} | {FIRST_USE.interface} | {seconds:.1f} | | | {megabytes:,.0f} |")
    for (feature, interface), sizes in rows.items():
        times = " | ".join(f"{each.seconds:.1f}" for each in sizes)
        print(f"| {feature} | {interface} | {times} | {sizes[-1].megabytes:,.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="Work in this new folder, and leave it there.")
    parser.add_argument("--core", type=int, default=min(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {arguments.core})
    with tempfile.TemporaryDirectory() as temporary:
        sweep(Path(arguments.keep or temporary).resolve())
