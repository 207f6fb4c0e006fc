from mixpick.analysis.release import DOWNLOAD_FOLDER, released_files

BESIDE = analysis.published_files if study.analysis.beside_published else list
FEATURE_POINTS = study.analysis.feature_windows * max(LENGTHS.values())

# Each rule has a message, which is printed instead of its long list of files.


rule describe_study:
    """Record the study's settings, its runs, and the keys of its results."""
    input:
        inputs_of(the_one(analysis.description)),
    output:
        f"{RESULTS}/study.json",
    log:
        f"{RESULTS}/logs/describe_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(the_one(analysis.description)),
    message:
        "Describing the study in {output}"
    script:
        SCRIPT


rule collect_scores:
    """Normalise every run's scores by seasonal naive's."""
    input:
        inputs_of(by_benchmark(analysis.scores)),
    output:
        f"{SCORED}scores.csv",
    log:
        f"{SCORED_LOGS}analysis/collect_scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(analysis.scores)),
    message:
        "Collecting the scores in {output}"
    script:
        SCRIPT


rule compare_corpora:
    """Compute the intervals and the verdicts."""
    input:
        inputs_of(by_benchmark(analysis.comparisons), BESIDE),
    output:
        f"{SCORED}statistics/comparisons.json",
    log:
        f"{SCORED_LOGS}analysis/compare_corpora.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(analysis.comparisons)),
    message:
        "Comparing the corpora in {output}"
    script:
        SCRIPT


rule resample_scores:
    """Run the paper's bootstrap."""
    input:
        inputs_of(by_benchmark(analysis.bootstrap)),
    output:
        f"{SCORED}statistics/bootstrap.json",
    log:
        f"{SCORED_LOGS}analysis/resample_scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(analysis.bootstrap)),
    message:
        "Resampling the scores in {output}"
    script:
        SCRIPT


rule measure_features:
    """Measure samples of the sources and of the benchmark."""
    input:
        inputs_of(by_benchmark(analysis.features)),
    output:
        f"{SCORED}statistics/features.json",
    log:
        f"{SCORED_LOGS}analysis/measure_features.log",
    threads: 1
    resources:
        **needs(mem_mb=4000 + FEATURE_POINTS // 100_000, minutes=10 + FEATURE_POINTS // 10_000_000),
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(analysis.features)),
    message:
        "Measuring the sources in {output}"
    script:
        SCRIPT


rule make_tables:
    """Write the paper's tables and the verdicts."""
    input:
        inputs_of(by_benchmark(analysis.tables)),
    output:
        directory(f"{SCORED}tables"),
    log:
        f"{SCORED_LOGS}analysis/make_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(analysis.tables)),
    message:
        "Writing the tables to {output}"
    script:
        SCRIPT


rule make_figures:
    """Draw the figures."""
    input:
        inputs_of(by_benchmark(analysis.figures)),
    output:
        directory(f"{SCORED}figures"),
    log:
        f"{SCORED_LOGS}analysis/make_figures.log",
    threads: 1
    resources:
        **needs(mem_mb=4000, minutes=20),
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(analysis.figures)),
    message:
        "Drawing the figures in {output}"
    script:
        SCRIPT


rule make_report:
    """Put the answer, the figures and the tables on one page."""
    input:
        inputs_of(by_benchmark(analysis.report)),
    output:
        f"{SCORED}report.html",
    log:
        f"{SCORED_LOGS}analysis/make_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(analysis.report)),
    message:
        "Writing the report to {output}"
    script:
        SCRIPT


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
        inputs_of(the_one(analysis.published_tables), analysis.published_files),
    output:
        directory("results/published"),
    log:
        f"{RESULTS}/logs/analysis/make_published_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(the_one(analysis.published_tables)),
    message:
        "Writing the authors' tables to {output}"
    script:
        SCRIPT
