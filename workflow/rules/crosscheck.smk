rule crosscheck_model:
    """Score one run again with the upstream libraries, and fail if they disagree."""
    input:
        inputs_of(crosscheck_of),
    output:
        f"{RESULTS}/runs/{RUN}/crosscheck.csv",
    log:
        f"{RESULTS}/logs/crosscheck/{RUN}.log",
    threads: study.threads
    resources:
        **model_needs(costs.evaluation, crosscheck_of),
    conda:
        "../../envs/reference.yaml"
    params:
        job=job_of(crosscheck_of),
    script:
        SCRIPT
