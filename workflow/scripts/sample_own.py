from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.evaluation import Benchmark
    from mixpick.benchmark.held_out import held_out
    from mixpick.series.settings import ReadingOptions
    from mixpick.corpus.real.own import sample_own
    from mixpick.corpus.real.planning import Request

    params, output = snakemake.params, snakemake.output
    benchmark = Benchmark.prepared(snakemake.input.record, params.benchmark)
    sample_own(
        path=params.file,
        options=ReadingOptions.parse(params.reading),
        request=Request(**params.request),
        held_out=held_out(map(benchmark.load, benchmark.tasks), params.benchmark),
        shard_windows=params.shard_windows,
        shards=output.shards,
        audit=output.audit,
        provenance=output.provenance,
    )
