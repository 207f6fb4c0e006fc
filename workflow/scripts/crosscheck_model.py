from mixpick.benchmark.evaluation import Benchmark
from mixpick.crosscheck.compare import crosscheck
from mixpick.logs import log_to
from mixpick.models.devices import use_threads

with log_to(snakemake.log[0]):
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
