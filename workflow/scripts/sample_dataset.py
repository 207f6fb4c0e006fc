from pathlib import Path

from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.real.sampling import sample_dataset

    sample_dataset(
        plan_path=snakemake.input.plan,
        name=snakemake.wildcards.dataset,
        copy=snakemake.params.folder,
        samples=Path(snakemake.output[0]).parent,
    )
