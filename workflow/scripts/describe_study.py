from mixpick.logs import log_to
from mixpick.study.record import write_record

with log_to(snakemake.log[0]):
    write_record(snakemake.output.description, snakemake.params.description)
