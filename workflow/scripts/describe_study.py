from mixpick.files import write_json
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    write_json(snakemake.output.description, snakemake.params.description)
