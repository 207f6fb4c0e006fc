from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.analysis.published import read_listed
    from mixpick.report.tables.build import write_tables

    published = read_listed(snakemake.input.published)
    write_tables(published, snakemake.output.tables, snakemake.params.replicates)
