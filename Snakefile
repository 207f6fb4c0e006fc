"""mixpick: what to pretrain a time-series foundation model on. See README.md."""

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/generate.smk"
include: "workflow/rules/real.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/crosscheck.smk"
include: "workflow/rules/analysis.smk"


if study.search:

    include: "workflow/rules/search.smk"


# A script's code counts like the package's. See profiles/default.
for each in workflow.rules:
    if each.script:
        each.set_params(script=script_version(each.script))


rule all:
    """The report, and all that it rests on."""
    default_target: True
    input:
        rules.make_tables.output,
        rules.make_report.output,


rule generate:
    """The shards of every source that the study trains on."""
    input:
        [shard_paths(source, count) for source, count in study.windows_in_use.items()],


rule corpora:
    """The manifest of every corpus."""
    input:
        manifests(),


rule train:
    """Every run's model."""
    input:
        run_files("model"),


rule evaluate:
    """Every run's scores."""
    input:
        run_files("all_results.csv"),
        rules.evaluate_baseline.output,


rule tables:
    """The paper's tables, from this study's scores."""
    input:
        rules.make_tables.output,


rule crosscheck:
    """Chosen runs, scored again by the upstream libraries."""
    input:
        run_files("crosscheck.csv", study.crosschecked_runs),


rule published:
    """The paper's tables, from the authors' released scores."""
    input:
        rules.make_published_tables.output,
