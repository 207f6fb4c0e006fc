from pathlib import Path

from mixpick.analysis.published import read_listed
from mixpick.analysis.report import write_report
from mixpick.analysis.study_folder import read_study
from mixpick.analysis.tables.build import build_tables
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    results = read_study(Path(snakemake.input.description).parent)
    published = read_listed(snakemake.input.published)
    tables = build_tables(results, snakemake.params.replicates, published)
    write_report(results, tables, snakemake.input.figures, snakemake.output.report)
