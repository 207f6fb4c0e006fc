"""Check a local copy of GIFT-Eval."""

from mixpick.benchmark.prepare import record_benchmark
from mixpick.logs import log_to

params = snakemake.params
with log_to(snakemake.log[0]):
    record_benchmark("gift-eval", params.tasks, params.folder, snakemake.output.record)
