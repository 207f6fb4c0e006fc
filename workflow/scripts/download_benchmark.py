"""Download GIFT-Eval."""

from mixpick.benchmark.prepare import download_gift_eval
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    download_gift_eval(snakemake.params.tasks, snakemake.params.revision, snakemake.output.record)
