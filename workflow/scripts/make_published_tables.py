from mixpick.analysis.published import read_listed
from mixpick.analysis.tables.build import write_tables
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    published = read_listed(snakemake.input.published)
    write_tables(published, snakemake.output.tables, snakemake.params.replicates)
