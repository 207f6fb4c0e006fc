"""Score seasonal naive."""

from mixpick.benchmark.evaluation import Benchmark, evaluate
from mixpick.benchmark.naive import seasonal_naive
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    benchmark = Benchmark.prepared(snakemake.input.record, snakemake.params.folder)
    evaluate(seasonal_naive(), benchmark, snakemake.output.results, snakemake.output.details)
