from mixpick.corpus.manifest import write_manifest
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    write_manifest(
        snakemake.output.manifest, snakemake.params.counts, dict(snakemake.input.items())
    )
