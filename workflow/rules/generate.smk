rule generate_shard:
    """Draw one shard of one generator's windows."""
    input:
        inputs_of(shard_of),
    output:
        f"{WINDOWS}shards/{{generator}}/{{shard}}.arrow",
    log:
        f"{WINDOWS_LOGS}generate/{{generator}}/{{shard}}.log",
    threads: study.threads
    resources:
        **shard_needs(),
    conda:
        ENVIRONMENT
    params:
        job=job_of(shard_of),
    script:
        SCRIPT


rule generate_own_shard:
    """Draw one shard from a user's own function."""
    input:
        inputs_of(shard_of),
    output:
        f"{WINDOWS}shards/{{own_generator}}/{{shard}}.arrow",
    log:
        f"{WINDOWS_LOGS}generate/{{own_generator}}/{{shard}}.log",
    # First, so that a mistake in it costs no wait.
    priority: 1
    threads: 1
    resources:
        **needs(mem_mb=4000, minutes=60),
    conda:
        ENVIRONMENT
    params:
        job=job_of(shard_of),
    script:
        SCRIPT
