from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.manifest import write_manifest
    from mixpick.corpus.shards import by_source
    from mixpick.files import read_json
    from mixpick.weights import apportion

    counts = apportion(read_json(snakemake.input.proposal)["weights"], snakemake.params.windows)
    write_manifest(snakemake.output.manifest, counts, by_source(snakemake.input.shards))
