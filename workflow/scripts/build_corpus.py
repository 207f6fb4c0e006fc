from mixpick.corpus.manifest import write_manifest
from mixpick.corpus.shards import by_source
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    shards = by_source(snakemake.input.shards)
    write_manifest(snakemake.output.manifest, snakemake.params.counts, shards)
