"""Save the series of the user's file as a benchmark."""

from mixpick.benchmark.naive import require_unit
from mixpick.benchmark.own import read_benchmark, write_own
from mixpick.corpus.own.settings import ReadingOptions
from mixpick.logs import log_to

params, output = snakemake.params, snakemake.output
with log_to(snakemake.log[0]):
    own = read_benchmark(params.file, params.horizon, ReadingOptions.parse(params.reading))
    require_unit(own.name, own.windows)
    write_own(own, output.folder, output.record)
