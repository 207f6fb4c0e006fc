"""Save the embedded benchmark's series."""

from mixpick.benchmark.embedded import write_embedded
from mixpick.logs import log_to

params, output = snakemake.params, snakemake.output
with log_to(snakemake.log[0]):
    write_embedded(params.tasks, params.competition_series, output.folder, output.record)
