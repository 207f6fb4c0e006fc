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


if study.own_generators:

    rule generate_own_shard:
        """Draw one shard from a user's own function."""
        output:
            shard=f"{RESULTS}/shards/{{own_generator}}/{{shard}}.arrow",
        log:
            f"{RESULTS}/logs/generate/{{own_generator}}/{{shard}}.log",
        # First, so that a mistake in it costs no wait.
        priority: 1
        conda:
            ENVIRONMENT
        resources:
            **needs(mem_mb=4000, minutes=60),
        params:
            generator=lambda wildcards: study.own_generators[wildcards.own_generator].plain(),
            start=lambda wildcards: study.shard_rows(int(wildcards.shard)).start,
            windows=lambda wildcards: len(study.shard_rows(int(wildcards.shard))),
            length=study.length,
            seed=study.seed,
            code=lambda wildcards: code_version(
                "mixpick.corpus.synthetic",
                module_name(study.own_generators[wildcards.own_generator].function),
            ),
        script:
            "../scripts/generate_own_shard.py"
