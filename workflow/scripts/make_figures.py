from pathlib import Path

from mixpick.jobs import job

with job(snakemake.log[0]):
    from mixpick.report.figures.build import write_figures
    from mixpick.analysis.published import read_listed
    from mixpick.analysis.samples import Sources
    from mixpick.analysis.study_folder import load_results
    from mixpick.benchmark.evaluation import Benchmark

    folder = Path(snakemake.input.description).parent
    results = load_results(folder)
    write_figures(
        results,
        Sources(results, folder),
        Benchmark.prepared(snakemake.input.record, snakemake.params.folder),
        snakemake.output.figures,
        snakemake.params.feature_windows,
        read_listed(snakemake.input.published),
    )
