"""Plan the real reference from the hub."""

from mixpick.corpus.real.planning import Request, plan_download
from mixpick.logs import log_to

params = snakemake.params
with log_to(snakemake.log[0]):
    request = Request(**params.request)
    plan_download(request, params.revision, params.sizes, params.download_gb, snakemake.output.plan)
