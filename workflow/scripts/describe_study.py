from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.study.record import write_record

    write_record(snakemake.output.description, snakemake.params.description)
