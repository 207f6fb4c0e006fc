from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.corpus.real.embedded import sample_embedded
    from mixpick.corpus.real.planning import Request

    params, output = snakemake.params, snakemake.output
    arguments = [params.shard_windows, output.shards, output.audit, output.provenance]
    if snakemake.input:  # The user's own benchmark may hold series of the pool.
        from mixpick.benchmark.evaluation import Benchmark
        from mixpick.benchmark.held_out import held_out

        benchmark = Benchmark.prepared(snakemake.input[0], params.benchmark)
        arguments.append(held_out(map(benchmark.load, benchmark.tasks), params.benchmark).by_value)
    sample_embedded(Request(**params.request), *arguments)
