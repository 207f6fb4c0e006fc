from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.prepare import download_gift_eval

    download_gift_eval(snakemake.params.tasks, snakemake.params.revision, snakemake.output.record)
