"""The study, and the paths and resources that the rules share."""

import os
import re
import sys
from pathlib import Path

from mixpick.errors import MixpickError
from mixpick.jobs import collect_garbage_rarely
from mixpick.layout import Run
from mixpick.locations import PACKAGE
from mixpick.study import costs
from mixpick.study.analysis_recipes import AnalysisRecipes
from mixpick.study.check_command import setup_of, subjects_of
from mixpick.study.folder import StudyFolder
from mixpick.study.job import was_deferred
from mixpick.study.loading import load_study
from mixpick.study.recipes import Recipes

collect_garbage_rarely()

# Read here, because Snakemake's own merge would not follow `extends`.
STUDY_FILES, CHANGES = workflow.overwrite_configfiles, workflow.config_settings.config
try:
    study = load_study(STUDY_FILES, CHANGES)
    folder = StudyFolder(study.name)
    folder.require_owner(STUDY_FILES)
except MixpickError as error:
    sys.exit(f"Error in the configuration:\n{error}")

recipes = Recipes(study)
analysis = AnalysisRecipes(recipes)

# `windows` and `scored` are empty for the study's own window length and its main benchmark.
RESULTS = folder.path.as_posix()
WINDOWS, WINDOWS_LOGS = f"{RESULTS}/{{windows}}", f"{RESULTS}/logs/{{windows}}"
SCORED, SCORED_LOGS = f"{RESULTS}/{{scored}}", f"{RESULTS}/logs/{{scored}}"
RUN = "{model}/{corpus}/seed{seed}"
MODELS = {*study.model_names, *map(study.proxy_model, study.model_names)}
LENGTHS = {study.length_of(model) for model in MODELS} - {study.length}
LENGTHS = {"": study.length} | {f"length{length}/": length for length in sorted(LENGTHS)}
BENCHMARKS = {f"benchmarks/{name}/" if name else "": name for name in study.all_benchmarks}

ENVIRONMENT = "../../envs/mixpick.yaml"
SCRIPT = "../scripts/make_result.py"
os.environ.update(MIXPICK_PACKAGE=str(PACKAGE))  # For the environments' post-deploy scripts.


def one_of(names):
    return "|".join(map(re.escape, sorted(names))) if names else "(?!)"


wildcard_constraints:
    windows=f"(?:{one_of(LENGTHS)})",
    scored=f"(?:{one_of(BENCHMARKS)})",
    generator=one_of(set(study.catalogue.source_names) - {"real", *study.own_generators}),
    own_generator=one_of(study.own_generators),
    corpus=one_of([*study.shares, *study.learned]),
    learned=one_of(study.learned),
    model=one_of(MODELS),
    reference=r"[^/]+",
    seed=r"0|[1-9]\d*",
    proxy=r"0|[1-9]\d*",
    shard=r"\d{5}",
    setup=r"[0-9a-f]+",


def run_of(wildcards):
    return Run(wildcards.model, wildcards.corpus, int(wildcards.seed))


def shard_of(wildcards):
    source = wildcards.get("generator") or wildcards.own_generator
    return recipes.shard(source, int(wildcards.shard), LENGTHS[wildcards.windows])


def corpus_of(wildcards):
    return recipes.corpus(wildcards.get("corpus") or wildcards.learned, LENGTHS[wildcards.windows])


def real_of(wildcards):
    return recipes.real(LENGTHS[wildcards.windows]).shards


def pool_plan_of(wildcards):
    return real_of(wildcards).needs[0].result


def sample_of(wildcards):
    return real_of(wildcards).needs[1 + list(study.real_datasets).index(wildcards.dataset)].result


def trained(wildcards):
    return recipes.run(run_of(wildcards))


def scores_of(wildcards):
    return recipes.scores(run_of(wildcards), BENCHMARKS[wildcards.scored])


def reference_of(wildcards):
    return recipes.reference(wildcards.reference, BENCHMARKS[wildcards.scored])


def crosscheck_of(wildcards):
    return analysis.crosscheck(run_of(wildcards))


def proxy_of(wildcards):
    return recipes.search.proxy(wildcards.model, int(wildcards.proxy))


def proposal_of(wildcards):
    return recipes.search.proposal(wildcards.learned)


def by_benchmark(recipe):
    return lambda wildcards: recipe(BENCHMARKS[wildcards.scored])


def the_one(recipe):
    return lambda wildcards: recipe()


def benchmarks_in_place(wanted):
    places = {prefix: study.all_benchmarks[name] for prefix, name in BENCHMARKS.items()}
    chosen = [prefix for prefix, x in places.items() if bool(x.kind.in_place(x)) == wanted]
    return f"(?:{one_of(chosen)})"


def needs(mem_mb, minutes):
    """A cluster job's resources. Either amount may be a function of the wildcards."""

    def amount(value, wildcards):
        return value(wildcards) if callable(value) else value

    site = study.cluster
    return {
        "mem_mb": lambda wildcards, attempt: site.memory(amount(mem_mb, wildcards), attempt),
        "runtime": lambda wildcards, attempt: site.runtime(amount(minutes, wildcards), attempt),
        **site.placement(gpu=False),
    }


def shard_needs():
    def cost(wildcards):
        return costs.shard(study, LENGTHS[wildcards.windows])

    return needs(lambda w: cost(w).mem_mb, lambda w: cost(w).minutes_to_request)


def reading_mb(wildcards):
    path = study.all_benchmarks[BENCHMARKS[wildcards.scored]].path
    return costs.reading_mb(Path(path).expanduser()) if path else 4000


def device_needs(cost, only_waits=lambda wildcards: False, warned=False):
    """The resources of a job that runs a model. One that only waits for another gets no GPU."""
    site, gpu = study.cluster, study.device != "cpu"

    def placed(resource):
        # `attempt` makes Snakemake ask again before each retry.
        def value(wildcards, attempt):
            if workflow.local_exec:  # The site's way of asking for a card means nothing here.
                return int(gpu) if resource == "gpu" else None
            return site.placement(gpu and not only_waits(wildcards), warned).get(resource)

        return value

    names = {*site.placement(False), *site.placement(gpu, warned), *["gpu"] * gpu}
    resources = needs(lambda w: cost(w).mem_mb, lambda w: cost(w).minutes_to_request)
    return resources | {name: placed(name) for name in sorted(names)} | {"device": study.device}


def model_needs(estimate, result_of, warned=False):
    def cost(wildcards):
        scored = [BENCHMARKS[wildcards.scored]] if "scored" in wildcards.keys() else []
        return estimate(study, wildcards.model, *scored)

    return device_needs(cost, lambda wildcards: was_deferred(result_of(wildcards)), warned)
