from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.embedded import write_embedded

    params, output = snakemake.params, snakemake.output
    write_embedded(params.tasks, params.competition_series, output.folder, output.record)
