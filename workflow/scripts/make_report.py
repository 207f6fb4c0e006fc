from pathlib import Path

from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.analysis.published import read_listed
    from mixpick.report.study_page import write_report
    from mixpick.analysis.study_folder import load_results
    from mixpick.report.tables.build import build_tables

    results = load_results(Path(snakemake.input.description).parent)
    published = read_listed(snakemake.input.published)
    tables = build_tables(results, snakemake.params.replicates, published)
    write_report(results, tables, snakemake.input.figures, snakemake.output.report)
