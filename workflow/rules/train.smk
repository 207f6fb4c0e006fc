rule train_model:
    """Train one model on one corpus with one seed.

    Its progress is saved beside the outputs but not declared, or a failure would delete it.
    """
    input:
        inputs_of(trained),
    output:
        directory(f"{RESULTS}/runs/{RUN}/model"),
        f"{RESULTS}/runs/{RUN}/training.json",
    log:
        f"{RESULTS}/logs/train/{RUN}.log",
    threads: study.threads
    resources:
        **model_needs(costs.training, trained, warned=True),
        checkpoint_seconds=round(60 * study.cluster.checkpoint_minutes),
    conda:
        ENVIRONMENT
    params:
        job=job_of(trained),
    script:
        SCRIPT
