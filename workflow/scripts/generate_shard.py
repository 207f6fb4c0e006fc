from mixpick.corpus.synthetic import write_generated
from mixpick.logs import log_to

with log_to(snakemake.log[0]):
    name, params = snakemake.wildcards.generator, snakemake.params
    write_generated(
        snakemake.output.shard,
        name,
        params.windows,
        length=params.length,
        seed=params.seed,
        start=params.start,
        settings={name: params.settings},
        threads=snakemake.threads,
        code=params.code,
    )
