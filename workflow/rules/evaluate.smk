rule prepare_benchmark:
    """Save a benchmark's series, from the installed packages or from the user's file."""
    input:
        inputs_of(by_benchmark(recipes.benchmark)),
    output:
        f"{SCORED}benchmark.json",
        directory(f"{SCORED}benchmark"),
    log:
        f"{SCORED_LOGS}prepare_benchmark.log",
    wildcard_constraints:
        scored=benchmarks_in_place(False),
    priority: 1
    threads: 1
    resources:
        **needs(mem_mb=reading_mb, minutes=20),
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(recipes.benchmark)),
    script:
        SCRIPT


rule download_benchmark:
    """Download GIFT-Eval, or check the user's copy.

    The downloads are not declared, or a failure would delete them.
    """
    input:
        inputs_of(by_benchmark(recipes.benchmark)),
    output:
        f"{SCORED}benchmark.json",
    log:
        f"{SCORED_LOGS}prepare_benchmark.log",
    wildcard_constraints:
        scored=benchmarks_in_place(True),
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(recipes.benchmark)),
    script:
        SCRIPT


rule evaluate_baseline:
    """Score seasonal naive, by which every other score is divided."""
    input:
        inputs_of(by_benchmark(recipes.baseline)),
    output:
        f"{SCORED}baseline/all_results.csv",
        f"{SCORED}baseline/evaluation.json",
    log:
        f"{SCORED_LOGS}evaluate/baseline.log",
    threads: 1
    resources:
        **needs(mem_mb=4000, minutes=20),
    conda:
        ENVIRONMENT
    params:
        job=job_of(by_benchmark(recipes.baseline)),
    script:
        SCRIPT


rule evaluate_reference:
    """Score a baseline or a public model. It goes first, so a missing library costs no wait."""
    input:
        inputs_of(reference_of),
    output:
        f"{SCORED}references/{{reference}}/all_results.csv",
        f"{SCORED}references/{{reference}}/evaluation.json",
    log:
        f"{SCORED_LOGS}evaluate/references/{{reference}}.log",
    priority: 1
    threads: study.threads
    resources:
        **needs(mem_mb=16_000, minutes=240),
        device="cpu",
    conda:
        "../../envs/reference.yaml"
    params:
        job=job_of(reference_of),
    script:
        SCRIPT


rule evaluate_model:
    """Score one run zero-shot. Finished tasks are kept in an undeclared file until all are done."""
    input:
        inputs_of(scores_of),
    output:
        f"{SCORED}runs/{RUN}/all_results.csv",
        f"{SCORED}runs/{RUN}/evaluation.json",
    log:
        f"{SCORED_LOGS}evaluate/{RUN}.log",
    threads: study.threads
    resources:
        **model_needs(costs.evaluation, scores_of),
    conda:
        ENVIRONMENT
    params:
        job=job_of(scores_of),
    script:
        SCRIPT
