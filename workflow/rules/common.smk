"""The study, and the paths and resources that the rules share."""

import os
import re
import shutil
import sys
import time
from pathlib import Path

from mixpick.corpus.space import require_space
from mixpick.errors import MixpickError
from mixpick.digests import code_version, file_version
from mixpick.generators.registry import GENERATORS
from mixpick.jobs import collect_garbage_rarely
from mixpick.locations import PACKAGE
from mixpick.models.registry import modules_of
from mixpick.plugins import module_name
from mixpick.study import costs
from mixpick.study.loading import claim_results, load_study, require_own_results, results_folder
from mixpick.study.status import why_stopped

collect_garbage_rarely()

# Read here, because Snakemake's own merge would not follow `extends`.
STUDY_FILES = workflow.overwrite_configfiles
try:
    study = load_study(STUDY_FILES, workflow.config_settings.config)
    require_own_results(study, STUDY_FILES)
except MixpickError as error:
    sys.exit(f"Error in the configuration:\n{error}")

RESULTS = results_folder(study).as_posix()
RUN = f"{RESULTS}/runs/{{model}}/{{corpus}}/seed{{seed}}"
STARTED = time.time()
ENVIRONMENT = "../../envs/mixpick.yaml"
os.environ.update(MIXPICK_PACKAGE=str(PACKAGE))  # For the environments' post-deploy scripts.


onstart:
    try:
        require_space(Path(RESULTS, "shards"), windows_to_write(), study.length)
    except MixpickError as error:
        sys.exit(f"Error: {error}")
    claim_results(study, STUDY_FILES)
    logger.info(f"Study {study.name}: {len(study.runs)} runs, results in {RESULTS}")
    # Jobs size their batches to the memory of the GPU, so on one machine they take turns.
    if workflow.local_exec and shutil.which("nvidia-smi") and "gpu" not in workflow.global_resources:
        workflow.register_resource("gpu", 1)
    # Work longer than the time limit goes on in retries. Only now is it known whether there are any.
    for name, estimate in {"train_model": costs.training, "evaluate_model": costs.evaluation}.items():
        if workflow.get_rule(name).restart_times:
            workflow.get_rule(name).restart_times += costs.further_jobs(study, estimate)


onsuccess:
    report = Path(RESULTS, "report.html")
    if report.exists() and report.stat().st_mtime >= STARTED:
        logger.info(f"The answer is in {report}")


# Snakemake's own account of a failed job buries its cause.
onerror:
    if causes := why_stopped(Path(RESULTS), STARTED):
        logger.error(causes)


def windows_to_write():
    outputs = (Path(file) for job in workflow.dag.needrun_jobs() for file in job.output)
    shards = (path for path in outputs if path.suffix == ".arrow" and not path.exists())
    return sum(len(study.shard_rows(int(path.stem))) for path in shards)


def one_of(names):
    return "|".join(map(re.escape, names))


wildcard_constraints:
    generator=one_of(GENERATORS),
    own_generator=one_of(study.own_generators),
    corpus=one_of([*study.shares, *study.learned]),
    learned=one_of(study.learned),
    model=one_of(study.model_names),
    seed=r"0|[1-9]\d*",
    shard=r"\d{5}",


def run_files(name, runs=study.runs):
    return [f"{RESULTS}/runs/{run.path}/{name}" for run in runs]


def manifests():
    return [f"{RESULTS}/corpora/{corpus}.json" for corpus in study.corpus_names]


def shard_paths(source, count=None):
    """The shards that hold a source's first `count` windows, by default all."""
    return [f"{RESULTS}/shards/{source}/{n:05d}.arrow" for n in range(study.shard_count(count))]


def corpus_shards(wildcards):
    counts = study.counts(wildcards.corpus)
    return [path for source, count in counts.items() for path in shard_paths(source, count)]


def proxy_windows(wildcards):
    budget = study.search.proxy_settings(study.model(wildcards.model))["training"]
    return min(study.windows, budget["steps"] * budget["batch"])


def proxy_shards(wildcards):
    count = proxy_windows(wildcards)
    return [path for source in sorted(study.search.over) for path in shard_paths(source, count)]


def training_settings(wildcards):
    """This model's only, and not how it forecasts, so that other edits retrain nothing."""
    return study.model(wildcards.model).model_dump(mode="json", include={"network", "training"})


def model_modules(model, part):
    return modules_of(model, study.model(model).network.plain(), part)


def script_version(script):
    return file_version(Path(workflow.basedir, "workflow", "rules", script))


def forecast_code(model):
    return code_version(*model_modules(model, "forecasting"))


def model_threads(wildcards):
    return study.threads


def needs(mem_mb, minutes, gpu=False):
    """A cluster job's resources. Either amount may be a function of the wildcards."""

    def amount(value, wildcards):
        return value(wildcards) if callable(value) else value

    site = study.cluster
    return {
        "mem_mb": lambda wildcards, attempt: site.memory(amount(mem_mb, wildcards), attempt),
        "runtime": lambda wildcards, attempt: site.runtime(amount(minutes, wildcards), attempt),
        **site.placement(gpu),
    }


def model_needs(estimate):
    """The device is a resource and not a param, since naming it anew must rerun nothing."""
    return {
        **needs(
            lambda wildcards: estimate(study, wildcards.model).mem_mb,
            lambda wildcards: estimate(study, wildcards.model).minutes_to_request,
            gpu=study.device != "cpu",
        ),
        "device": study.device,
    }


def evaluation_needs():
    return model_needs(costs.evaluation)
