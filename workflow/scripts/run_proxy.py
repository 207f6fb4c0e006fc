from mixpick.benchmark.evaluation import Benchmark
from mixpick.corpus.shards import by_source
from mixpick.logs import log_to
from mixpick.models.devices import use_threads
from mixpick.search.proxy import run_proxy

with log_to(snakemake.log[0]):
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
