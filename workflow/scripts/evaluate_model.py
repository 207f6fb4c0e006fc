"""Score one run."""

from mixpick.benchmark.evaluation import Benchmark, evaluate
from mixpick.benchmark.trained import trained_model
from mixpick.logs import log_to
from mixpick.models.devices import use_threads

run, params = snakemake.wildcards, snakemake.params
with log_to(snakemake.log[0]):
    use_threads(snakemake.threads)
    model = trained_model(
        folder=snakemake.input.model,
        name=f"{run.model}/{run.corpus}/seed{run.seed}",
        settings=params.forecast,
        seed=int(run.seed),
        device=snakemake.resources.device,
        code=params.code,
    )
    benchmark = Benchmark.prepared(snakemake.input.record, params.folder)
    evaluate(model, benchmark, snakemake.output.results, snakemake.output.details)
