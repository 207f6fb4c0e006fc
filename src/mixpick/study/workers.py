"""Running local jobs as forks of one process that has loaded the large libraries.

Each job would otherwise spend seconds on importing torch, which is longer than many take. The
server loads none of mixpick, so each job still reads the code afresh.
"""

import multiprocessing
import os
import sys
from collections.abc import Iterable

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
_MODELS = ("torch", "torch._dynamo", "gluonts.ev.metrics")
_BY_RULE = {
    "generate_shard": ("numba",),
    "train_model": _MODELS,
    "evaluate_model": (_MODELS[0], _MODELS[2]),
    "run_proxy": _MODELS,
    "describe_study": ("pandas", "scipy.special"),
}
_CONTEXT = multiprocessing.get_context("forkserver")


def preload_for(rules: Iterable[str]) -> None:
    libraries = [library for rule in rules for library in _BY_RULE.get(rule, ())]
    if not sys.modules["__main__"].__spec__:  # multiprocessing loads a main script in each job.
        libraries.append("snakemake.cli")
    _CONTEXT.set_forkserver_preload([*_EVERY_JOB, *dict.fromkeys(libraries)])
    # Threads do not survive a fork. Each job tells torch and the generators how many it has.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def run_forked(job: Job, machine: Machine) -> bool:
    """Whether the job succeeded."""
    process = _CONTEXT.Process(target=run, args=(job, machine))
    process.start()
    process.join()
    return process.exitcode == 0
