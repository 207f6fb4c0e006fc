from pathlib import Path

from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.models.devices import use_threads
    from mixpick.training.loop import train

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
