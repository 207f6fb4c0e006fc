"""Letting mixpick's plan, which goes by keys, decide what Snakemake runs.

Snakemake goes by file times and by its notes in .snakemake/, and a kill can make either wrong. It
has no hook between reading a workflow and planning it, so this file reaches into its objects.
"""

import threading
import time
from contextlib import nullcontext
from functools import cache
from queue import SimpleQueue

from snakemake.exceptions import WorkflowError
from snakemake.iocontainers import ResourceList, Wildcards
from snakemake.jobs import Job as SnakemakeJob
from snakemake.settings.types import RerunTrigger

from mixpick.corpus.space import require_space
from mixpick.errors import EXPECTED, described, unknown
from mixpick.models.cards import visible_cards
from mixpick.store.results import Need
from mixpick.study import workers
from mixpick.study.cluster import require_one_gpu
from mixpick.study.job import Job, machine_of, reuse_in_process
from mixpick.study.plan import Plan
from mixpick.study.status import why_stopped
from mixpick.study.targets import TARGETS

STARTED = time.time()
RESULT_OF_RULE = {}
state = {}


@cache
def local_cards():
    """The GPUs of this machine, or None if the jobs run elsewhere."""
    on_this_machine = workflow.execution_settings and workflow.local_exec and not workflow.remote_exec
    return visible_cards() if on_this_machine else None


def expected_precision():
    has_no_gpu = study.device == "auto" and local_cards() == []
    return "fp32" if study.device == "cpu" or has_no_gpu else "bf16"


def wanted_by(dag):
    """What the targets on the command line ask for."""
    for each in dag.targetrules:
        if each.name in TARGETS:
            yield from TARGETS[each.name](analysis)
        elif each.name in RESULT_OF_RULE and not each.has_wildcards():
            yield RESULT_OF_RULE[each.name](Wildcards()).need()
    for file in dag.targetfiles:
        for name, result_of in RESULT_OF_RULE.items():
            if workflow.get_rule(name).is_producer(file):
                result = result_of(Wildcards(fromdict=workflow.get_rule(name).get_wildcards(file)))
                yield Need(result, [Path(file)])


def require_forceable(names):
    """Forcing a target such as `train` would compute nothing, and say nothing of it."""
    makers = [*RESULT_OF_RULE, "download_published", "check_device"]
    for name in map(str, names):
        if "/" not in name and name not in makers:
            raise unknown("rule to force", name, makers)


def require_one_gpu_for_each_job():
    for each in workflow.rules:
        for name in ("gpu", "gres"):
            # Only what the user has set is `raw`: the rules' own requests are functions.
            if name in each.resources and each.resources[name].raw is not None:
                require_one_gpu(name, each.resources[name].raw)


def prepare_for_gpus():
    """It must come before the scheduler is built, which heeds no resource that is declared later."""
    if workflow.local_exec:
        # Each job sizes its batches to the memory of its card, and so must have that to itself.
        cards = local_cards() or [None]
        wanted = workflow.global_resources.get("gpu")
        cards = cards[: (wanted and wanted.value) or None]
        workflow.register_resource("gpu", len(cards))
        state["free cards"] = SimpleQueue()
        for card in cards:
            state["free cards"].put(card)
    if study.cluster.check:
        state["check"] = [f"{RESULTS}/checks/{setup_of(study, local_cards())}.txt"]


def plan_then_build_dag(build_dag=workflow._build_dag):
    dag, executes = workflow.dag, workflow.execution_settings is not None
    # A job's own Snakemake, on a cluster, runs what it is told. `--dag` and the like show all.
    if executes and workflow.is_main_process:
        forced = [*(rule.name for rule in dag.forcerules), *map(str, dag.forcefiles)]
        try:
            if workflow.touch:
                raise MixpickError(
                    "--touch cannot vouch for a result. To keep results across an edit of the "
                    "code, see `mixpick harmless --help`. An upgrade needs no such step."
                )
            require_forceable(workflow.dag_settings.forcerun)
            require_one_gpu_for_each_job()
            if expected_precision() != "fp32":
                prepare_for_gpus()
            if not workflow.dryrun:
                state["lock"] = folder.lock_for_running()
            state["plan"] = Plan(analysis, expected_precision(), forced)
            state["jobs"] = state["plan"].jobs_for(wanted_by(dag))
            if not workflow.dryrun:
                state["plan"].begin(STUDY_FILES, CHANGES, state["jobs"])
        except EXPECTED as error:
            sys.exit(f"Error: {described(error)}")
        dag.ignore_incomplete = True
        workflow.dag_settings.rerun_triggers = frozenset([RerunTrigger.MTIME])
        workflow.persistence.lock = nullcontext
        workflow.log_missing_metadata_info = workflow.log_outdated_metadata_info = lambda: None
    build_dag()


async def allow_read_only_outputs(job):
    """A shard is read-only because the store shares it, and not to keep it from being replaced."""


workflow._build_dag = plan_then_build_dag
SnakemakeJob.check_protected_output = allow_read_only_outputs


def is_due(result):
    """Whether the plan has a job for it. Snakemake is told if the files at its paths must go."""
    if (due := result in state["jobs"]) and any(map(Path.exists, result.files.values())):
        workflow.dag.forcefiles.update(map(str, result.files.values()))
    return due


def inputs_of(result_of, more=list):
    def inputs(wildcards):
        if not workflow.is_main_process:
            return []
        result = result_of(wildcards)
        if "plan" in state and not is_due(result):
            return []
        paths = [str(path) for need in result.needs for path in need.paths]
        return [*paths, *more(), *(state.get("check", ()) if result.on_device else ())]

    return inputs


def job_of(result_of):
    def job(wildcards):
        result = result_of(wildcards).alone()
        return Job(result, study.name, recipes.store.root, expected_precision())

    job.result_of = result_of
    return job


def stored_entry_of(result_of):
    """An input that does not exist makes Snakemake turn to the rule that computes the result."""

    def inputs(wildcards):
        result = result_of(wildcards)
        is_stored = "plan" in state and is_due(result) and state["plan"].stored(result)
        return [] if is_stored else f"{RESULTS}/not-in-the-store"

    return inputs


def reuse_job_of(result_of):
    def job(wildcards):
        entry = state["plan"].stored(result_of(wildcards)) if "plan" in state else None
        return job_of(result_of)(wildcards)._replace(entry=entry)

    return job


def target(name):
    def files(wildcards):
        return [str(path) for need in TARGETS[name](analysis) for path in need.paths]

    return files


def without_a_new_python(script):
    """Run a rule's job here, or as a fork, unless it needs an environment of its own."""

    def run(input, output, params, wildcards, threads, resources, log, rule, *more):
        environment, image, _, uses_image, modules = more[:5]
        if params.job.entry:
            succeeded = reuse_in_process(params.job)
        elif environment or modules or (image and uses_image):
            return script(input, output, params, wildcards, threads, resources, log, rule, *more)
        else:
            succeeded = workers.run_forked(params.job, machine_of(threads, resources))
        if not succeeded:
            raise WorkflowError(f"The job failed: see {params.job.result.log}")

    return run


def on_a_card_of_its_own(run_func):
    def run(input, output, params, wildcards, threads, resources, *more):
        card = state["free cards"].get()
        try:
            resources = ResourceList(fromdict={**dict(resources.items()), "card": card})
            return run_func(input, output, params, wildcards, threads, resources, *more)
        finally:
            state["free cards"].put(card)

    return run


def points_to_write(jobs):
    shards = (
        (job, Path(file))
        for job in jobs
        for file in job.output
        if file.endswith(".arrow") and not job.rule.name.startswith("reuse_")
    )
    return sum(
        len(study.drawn_rows(path.parent.name, int(path.stem), length)) * length
        for job, path in shards
        for length in [LENGTHS[job.wildcards.windows]]
    )


def schedule_cheaply(scheduler):
    """Each job that ends leaves Snakemake a timer that schedules again every second, for good. And
    it would start a solver to choose among jobs that are all alike."""
    waiting = threading.Lock()

    def wake():
        waiting.release()
        scheduler._open_jobs.release()

    def look_again(delay):
        if waiting.acquire(blocking=False):
            timer = threading.Timer(delay, wake)
            timer.daemon = True
            timer.start()

    scheduler._schedule_reevalutation = look_again
    scheduler._job_selector = scheduler.job_selector_greedy


onstart:
    schedule_cheaply(workflow.scheduler)
    jobs = list(workflow.dag.needrun_jobs())
    try:
        for place in (Path(RESULTS, "shards"), recipes.store.root / "shards"):
            require_space(place, points_to_write(jobs) // study.length, study.length)
    except MixpickError as error:
        sys.exit(f"Error: {error}")
    logger.info(f"Study {study.name}: {len(study.runs)} runs, results in {RESULTS}")
    here = {job.rule.name for job in jobs if workflow.local_exec or job.is_local}
    workers.preload_for(here, uses_gpu=expected_precision() != "fp32")
    for each in workflow.rules:
        if "job" in each.params.keys():
            each.run_func = without_a_new_python(each.run_func)
        if "free cards" in state and "device" in each.resources and each.resources["device"] != "cpu":
            each.run_func = on_a_card_of_its_own(each.run_func)
    # Work longer than the time limit resumes in retries. Only now is it known whether there are any.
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
