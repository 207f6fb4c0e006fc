"""Time of the tables and of the window features, on one core.

    python benchmarks/analysis.py RESULTS

RESULTS is the authors' results folder, or that of a study of the paper's size. Prints a Markdown
table, and exits with 1 if a target is missed.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import resource
import subprocess
import sys
import tempfile
import time

import mixpick
from mixpick.analysis.features import window_features

WINDOWS, LENGTH, AT_ONCE = 100_000, 1024, 10_000


def tables_seconds(results: str) -> float:
    """The whole command in a new process, start-up included."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-c", "from mixpick.cli import main; main()"]
        subprocess.run(
            [*command, "tables", results, "--out", out], check=True, stdout=subprocess.DEVNULL
        )
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def features_seconds() -> float:
    seconds = 0.0
    for start in range(0, WINDOWS, AT_ONCE):
        windows = mixpick.generate("mixed11", AT_ONCE, length=LENGTH, start=start)
        began = time.process_time()
        window_features(windows)
        seconds += time.process_time() - began
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results")
    rows = [
        ("`mixpick tables`, in three formats", tables_seconds(parser.parse_args().results), 5),
        (f"Features of {WINDOWS:,} windows of {LENGTH}", features_seconds(), 30),
    ]
    print("| Work | CPU seconds | Target |\n|:--|--:|--:|")
    for work, seconds, target in rows:
        print(f"| {work} | {seconds:.1f} | {target} |")
    return int(any(seconds > target for _, seconds, target in rows))


if __name__ == "__main__":
    sys.exit(main())
