from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.synthetic import write_own

    params = snakemake.params
    write_own(
        snakemake.output.shard,
        snakemake.wildcards.own_generator,
        params.generator,
        params.windows,
        length=params.length,
        seed=params.seed,
        start=params.start,
        code=params.code,
    )
