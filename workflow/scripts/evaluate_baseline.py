from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.evaluation import Benchmark, evaluate
    from mixpick.benchmark.naive import seasonal_naive

    benchmark = Benchmark.prepared(snakemake.input.record, snakemake.params.folder)
    evaluate(seasonal_naive(), benchmark, snakemake.output.results, snakemake.output.details)
