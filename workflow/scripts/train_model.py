from pathlib import Path

from mixpick.logs import log_to
from mixpick.models.devices import use_threads
from mixpick.training.loop import train

with log_to(snakemake.log[0]):
    use_threads(snakemake.threads)
    train(
        snakemake.wildcards.model,
        snakemake.params.settings,
        snakemake.input.manifest,
        int(snakemake.wildcards.seed),
        Path(snakemake.output.model).parent,
        device=snakemake.resources.device,
        checkpoint_seconds=snakemake.resources.checkpoint_seconds,
    )
