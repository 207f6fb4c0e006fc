from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.real.planning import Request, plan_local

    plan_local(Request(**snakemake.params.request), snakemake.params.folder, snakemake.output.plan)
