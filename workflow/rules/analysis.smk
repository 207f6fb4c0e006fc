from mixpick.analysis.release import DOWNLOAD_FOLDER, released_files, released_paths

RELEASE = lambda wildcards: released_paths(study.analysis.published)
ANALYSIS_INPUTS = {
    "description": f"{RESULTS}/study.json",
    "runs": [run_files(name) for name in ("all_results.csv", "training.json", "evaluation.json")],
    "baseline": list(rules.evaluate_baseline.output),
    "manifests": manifests(),
    "proposals": [f"{RESULTS}/search/{corpus}.json" for corpus in study.learned],
    "audit": f"{RESULTS}/real/audit.json" if "real" in study.windows_in_use else [],
}
BESIDE = RELEASE if study.analysis.beside_published else []
READERS = ("mixpick.analysis.study_folder", "mixpick.analysis.published")

# Each rule has a message, which is printed instead of its long list of files.


rule collect_scores:
    """Normalise every run's scores by seasonal naive's."""
    input:
        **ANALYSIS_INPUTS,
    output:
        scores=f"{RESULTS}/scores.csv",
    log:
        f"{RESULTS}/logs/analysis/collect_scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=lambda wildcards: code_version("mixpick.analysis.study_folder"),
    message:
        "Collecting the scores in {output}"
    script:
        "../scripts/collect_scores.py"


rule make_tables:
    """Write the paper's tables and the verdicts."""
    input:
        **ANALYSIS_INPUTS,
        scores=rules.collect_scores.output.scores,
        published=BESIDE,
    output:
        tables=directory(f"{RESULTS}/tables"),
    log:
        f"{RESULTS}/logs/analysis/make_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        replicates=study.analysis.replicates,
        code=lambda wildcards: code_version(*READERS, "mixpick.report.tables.build"),
    message:
        "Writing the tables to {output}"
    script:
        "../scripts/make_tables.py"


rule make_figures:
    """Draw the figures, from the scores and from samples of the sources and the benchmark."""
    input:
        **ANALYSIS_INPUTS,
        scores=rules.collect_scores.output.scores,
        shards=[shard_paths(source, count) for source, count in study.windows_in_use.items()],
        record=BENCHMARK_RECORD,
        published=BESIDE,
    output:
        figures=directory(f"{RESULTS}/figures"),
    log:
        f"{RESULTS}/logs/analysis/make_figures.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(
            mem_mb=4000 + study.analysis.feature_windows * study.length // 100_000,
            minutes=10 + study.analysis.feature_windows * study.length // 10_000_000,
        ),
    params:
        feature_windows=study.analysis.feature_windows,
        folder=lambda wildcards, output: str(BENCHMARK_FOLDER),
        code=lambda wildcards: code_version(*READERS, "mixpick.report.figures.build"),
    message:
        "Drawing the figures in {output}"
    script:
        "../scripts/make_figures.py"


rule make_report:
    """Put the answer, the figures and the tables on one page."""
    input:
        **ANALYSIS_INPUTS,
        figures=rules.make_figures.output.figures,
        published=BESIDE,
    output:
        report=f"{RESULTS}/report.html",
    log:
        f"{RESULTS}/logs/analysis/make_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        replicates=study.analysis.replicates,
        code=lambda wildcards: code_version(*READERS, "mixpick.report.study_page"),
    message:
        "Writing the report to {output}"
    script:
        "../scripts/make_report.py"


rule download_published:
    """Download the authors' per-task results, at a pinned commit."""
    output:
        [f"{DOWNLOAD_FOLDER}/{file}" for file in released_files()],
    log:
        f"{RESULTS}/logs/analysis/download_published.log",
    # Before the training, so that a missing network costs no wait.
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    message:
        "Downloading the authors' results"
    script:
        "../scripts/download_published.py"


rule make_published_tables:
    """Write the tables that follow from the authors' per-task results."""
    input:
        published=RELEASE,
    output:
        tables=directory("results/published"),
    log:
        f"{RESULTS}/logs/analysis/make_published_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        replicates=study.analysis.replicates,
        code=lambda wildcards: code_version(*READERS, "mixpick.report.tables.build"),
    message:
        "Writing the authors' tables to {output}"
    script:
        "../scripts/make_published_tables.py"
