from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.manifest import write_manifest
    from mixpick.corpus.shards import by_source

    shards = by_source(snakemake.input.shards)
    write_manifest(snakemake.output.manifest, snakemake.params.counts, shards)
