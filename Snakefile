"""mixpick: what to pretrain a time-series foundation model on. See README.md."""

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/planning.smk"
include: "workflow/rules/generate.smk"
include: "workflow/rules/real.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/check.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/crosscheck.smk"
include: "workflow/rules/analysis.smk"


if study.search:

    include: "workflow/rules/search.smk"


include: "workflow/rules/reuse.smk"


rule all:
    """The report, and all that it rests on."""
    default_target: True
    input:
        target("all"),
    message:
        "Finishing the study"


rule generate:
    """The shards of every source that the study trains on."""
    input:
        target("generate"),


rule corpora:
    """The manifest of every corpus."""
    input:
        target("corpora"),


rule train:
    """Every run's model."""
    input:
        target("train"),


rule evaluate:
    """Every run's scores."""
    input:
        target("evaluate"),


rule tables:
    """The paper's tables, from this study's scores."""
    input:
        target("tables"),


rule crosscheck:
    """Chosen runs, scored again by the upstream libraries."""
    input:
        target("crosscheck"),


rule published:
    """The paper's tables, from the authors' released scores."""
    input:
        target("published"),
