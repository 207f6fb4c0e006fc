from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.real.planning import Request, plan_download

    params = snakemake.params
    request = Request(**params.request)
    plan_download(request, params.revision, params.sizes, params.download_gb, snakemake.output.plan)
