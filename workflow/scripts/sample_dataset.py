"""Sample one data set of the real pool."""

from pathlib import Path

from mixpick.corpus.real.sampling import sample_dataset
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    sample_dataset(
        plan_path=snakemake.input.plan,
        name=snakemake.wildcards.dataset,
        copy=snakemake.params.folder,
        samples=Path(snakemake.output[0]).parent,
    )
