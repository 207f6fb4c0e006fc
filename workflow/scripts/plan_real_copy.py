"""Plan the real reference from a local copy of the pool."""

from mixpick.corpus.real.planning import Request, plan_local
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    plan_local(Request(**snakemake.params.request), snakemake.params.folder, snakemake.output.plan)
