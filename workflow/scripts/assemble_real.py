from pathlib import Path

from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.real.assembly import assemble

    assemble(
        plan_path=snakemake.input.plan,
        samples=Path(snakemake.input.samples[0]).parent,
        shard_windows=snakemake.params.shard_windows,
        shards=snakemake.output.shards,
        audit=snakemake.output.audit,
        provenance=snakemake.output.provenance,
    )
