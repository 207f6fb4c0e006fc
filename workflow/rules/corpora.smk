rule build_corpus:
    """List the rows of the shards that make up one corpus."""
    input:
        inputs_of(corpus_of),
    output:
        f"{WINDOWS}corpora/{{corpus}}.json",
    log:
        f"{WINDOWS_LOGS}corpora/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(study.shares),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(corpus_of),
    script:
        SCRIPT
