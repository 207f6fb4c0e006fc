from mixpick.corpus.synthetic import write_own
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    params = snakemake.params
    write_own(
        snakemake.output.shard,
        snakemake.wildcards.own_generator,
        params.generator,
        params.windows,
        length=params.length,
        seed=params.seed,
        start=params.start,
        code=params.code,
    )
