from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.benchmark.naive import require_unit
    from mixpick.benchmark.own import read_benchmark, write_own
    from mixpick.series.settings import ReadingOptions

    params, output = snakemake.params, snakemake.output
    options = ReadingOptions.parse(params.reading)
    own = read_benchmark(params.file, params.horizon, options, params.season)
    require_unit(own.name, own.windows)
    write_own(own, output.folder, output.record)
