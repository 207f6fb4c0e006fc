from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.synthetic import write_generated

    name, params = snakemake.wildcards.generator, snakemake.params
    write_generated(
        snakemake.output.shard,
        name,
        params.windows,
        length=params.length,
        seed=params.seed,
        start=params.start,
        settings={name: params.settings},
        threads=snakemake.threads,
        code=params.code,
    )
