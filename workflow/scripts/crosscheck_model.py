from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.evaluation import Benchmark
    from mixpick.benchmark.crosscheck.compare import crosscheck
    from mixpick.models.devices import use_threads

    use_threads(snakemake.threads)
    crosscheck(
        snakemake.wildcards.model,
        snakemake.input.model,
        snakemake.input.results,
        Benchmark.prepared(snakemake.input.record, snakemake.params.folder),
        snakemake.params.forecast,
        snakemake.params.most_forecasts,
        snakemake.resources.device,
        snakemake.output.comparison,
    )
