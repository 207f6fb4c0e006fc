from mixpick.logs import log_to
from mixpick.search.proposal import propose

with log_to(snakemake.log[0]):
    corpus, tasks = snakemake.wildcards.learned, snakemake.params.tasks
    propose(corpus, snakemake.input.proxies, tasks, snakemake.output.proposal)
