from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.evaluation import Benchmark, evaluate
    from mixpick.benchmark.trained import trained_model
    from mixpick.models.devices import use_threads

    run, params = snakemake.wildcards, snakemake.params
    use_threads(snakemake.threads)
    model = trained_model(
        folder=snakemake.input.model,
        name=f"{run.model}/{run.corpus}/seed{run.seed}",
        settings=params.forecast,
        seed=int(run.seed),
        device=snakemake.resources.device,
        code=params.code,
    )
    benchmark = Benchmark.prepared(snakemake.input.record, params.folder)
    evaluate(model, benchmark, snakemake.output.results, snakemake.output.details)
