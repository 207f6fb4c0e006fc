rule generate_shard:
    """Draw one shard of one generator's windows."""
    output:
        shard=f"{RESULTS}/shards/{{generator}}/{{shard}}.arrow",
    log:
        f"{RESULTS}/logs/generate/{{generator}}/{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: study.threads
    resources:
        **needs(costs.shard(study).mem_mb, costs.shard(study).minutes_to_request),
    params:
        settings=lambda wildcards: study.generators.family(wildcards.generator),
        start=lambda wildcards: study.shard_rows(int(wildcards.shard)).start,
        windows=lambda wildcards: len(study.shard_rows(int(wildcards.shard))),
        length=study.length,
        seed=study.seed,
        code=lambda wildcards: code_version(
            "mixpick.corpus.synthetic", f"mixpick.generators.{wildcards.generator}"
        ),
    script:
        "../scripts/generate_shard.py"
