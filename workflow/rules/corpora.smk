rule build_corpus:
    """List the rows of the shards that make up one corpus."""
    input:
        shards=corpus_shards,
    output:
        manifest=f"{RESULTS}/corpora/{{corpus}}.json",
    log:
        f"{RESULTS}/logs/corpora/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(study.shares),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        counts=lambda wildcards: study.counts(wildcards.corpus),
        code=code_version("mixpick.corpus.manifest"),
    script:
        "../scripts/build_corpus.py"


rule describe_study:
    """Record the study's settings and runs, and check that its results were made under them."""
    message:
        "Checking the results against the study's settings"
    input:
        run_files("training.json"),
        run_files("evaluation.json"),
    output:
        description=f"{RESULTS}/study.json",
    log:
        f"{RESULTS}/logs/describe_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        description=lambda wildcards: study.description(),
    script:
        "../scripts/describe_study.py"
