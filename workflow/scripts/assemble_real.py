"""Write the shards of the real reference."""

from pathlib import Path

from mixpick.corpus.real.assembly import assemble
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    assemble(
        plan_path=snakemake.input.plan,
        samples=Path(snakemake.input.samples[0]).parent,
        shard_windows=snakemake.params.shard_windows,
        shards=snakemake.output.shards,
        audit=snakemake.output.audit,
        provenance=snakemake.output.provenance,
    )
