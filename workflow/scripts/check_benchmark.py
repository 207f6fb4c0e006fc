from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.prepare import record_benchmark

    params = snakemake.params
    record_benchmark("gift-eval", params.tasks, params.folder, snakemake.output.record)
