from pathlib import Path

from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.analysis.published import read_listed
    from mixpick.analysis.study_folder import load_results
    from mixpick.report.tables.build import write_tables

    write_tables(
        load_results(Path(snakemake.input.description).parent),
        snakemake.output.tables,
        snakemake.params.replicates,
        read_listed(snakemake.input.published),
    )
