"""Sample the real reference from the embedded pool."""

from mixpick.corpus.real.embedded import sample_embedded
from mixpick.corpus.real.planning import Request
from mixpick.logs import log_to

params, output = snakemake.params, snakemake.output
with log_to(snakemake.log[0]):
    request = Request(**params.request)
    sample_embedded(request, params.shard_windows, output.shards, output.audit, output.provenance)
