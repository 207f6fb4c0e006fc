"""Running local jobs as forks of one process that has loaded the large libraries.

Each job would otherwise spend seconds on importing torch, which is longer than many take. The
server loads none of mixpick, so each job still reads the code afresh.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterable
from multiprocessing.connection import wait

from mixpick.store.results import Machine
from mixpick.study.job import Job, run

_EVERY_JOB = (
    "numpy",
    "pydantic.main",
    "pydantic.fields",
    "pyarrow",
    "filelock",
    "psutil",
    "yaml",
    "tqdm",
)
_COMPILER = "torch._dynamo"  # `torch.optim` loads it.
_SCORING = ("torch", "gluonts.ev.metrics")
_BY_RULE = {
    "generate_shard": ("numba",),
    "train_model": ("torch", _COMPILER),
    "evaluate_model": _SCORING,
    "run_proxy": (*_SCORING, _COMPILER),
    "describe_study": ("pandas", "scipy.special"),
}
_CONTEXT = multiprocessing.get_context("forkserver")
# Starting a process polls the others. If two threads read one exit code, one gets 255.
_reading_exit_codes = threading.Lock()


def preload_for(rules: Iterable[str], uses_gpu: bool) -> None:
    libraries = [library for rule in rules for library in _BY_RULE.get(rule, ())]
    if uses_gpu:  # CUDA fails in a fork of a process that has touched it, as the compiler may.
        libraries = [library for library in libraries if library != _COMPILER]
    if not sys.modules["__main__"].__spec__:  # multiprocessing loads a main script in each job.
        libraries.append("snakemake.cli")
    _CONTEXT.set_forkserver_preload([*_EVERY_JOB, *dict.fromkeys(libraries)])
    # Threads do not survive a fork. Each job tells torch and the generators how many it has.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def run_forked(job: Job, machine: Machine) -> bool:
    """Whether the job succeeded."""
    process = _CONTEXT.Process(target=run, args=(job, machine))
    with _reading_exit_codes:
        process.start()
    wait([process.sentinel])
    with _reading_exit_codes:
        process.join()
    return process.exitcode == 0
