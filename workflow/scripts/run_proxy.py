from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.evaluation import Benchmark
    from mixpick.corpus.shards import by_source
    from mixpick.models.devices import use_threads
    from mixpick.search.proxy import run_proxy

    use_threads(snakemake.threads)
    params = snakemake.params
    run_proxy(
        snakemake.wildcards.model,
        params.settings,
        by_source(snakemake.input.shards),
        Benchmark.prepared(snakemake.input.record, params.folder),
        snakemake.output.scores,
        index=int(snakemake.wildcards.proxy),
        windows=params.windows,
        seed=params.seed,
        validation_series=params.validation_series,
        device=snakemake.resources.device,
    )
