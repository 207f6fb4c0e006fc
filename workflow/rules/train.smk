rule train_model:
    """Train one model on one corpus with one seed.

    Its progress is saved beside the outputs but not declared, or a failure would delete it.
    """
    input:
        shards=corpus_shards,
        manifest=f"{RESULTS}/corpora/{{corpus}}.json",
    output:
        model=directory(f"{RUN}/model"),
        record=f"{RUN}/training.json",
    log:
        f"{RESULTS}/logs/train/{{model}}/{{corpus}}/seed{{seed}}.log",
    conda:
        ENVIRONMENT
    threads: model_threads
    resources:
        **model_needs(costs.training),
        slurm_extra=study.cluster.time_warning(),
        checkpoint_seconds=round(60 * study.cluster.checkpoint_minutes),
    params:
        settings=training_settings,
        code=lambda wildcards: code_version(
            "mixpick.training.loop", *model_modules(wildcards.model, "training")
        ),
    script:
        "../scripts/train_model.py"
