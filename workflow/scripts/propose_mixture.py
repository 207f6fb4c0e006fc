from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.search.proposal import propose

    corpus, tasks = snakemake.wildcards.learned, snakemake.params.tasks
    propose(corpus, snakemake.input.proxies, tasks, snakemake.output.proposal)
