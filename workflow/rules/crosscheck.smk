rule crosscheck_model:
    """Score one run again with the upstream libraries, and fail if they disagree."""
    input:
        model=f"{RUN}/model",
        results=f"{RUN}/all_results.csv",
        record=BENCHMARK_RECORD,
    output:
        comparison=f"{RUN}/crosscheck.csv",
    log:
        f"{RESULTS}/logs/crosscheck/{{model}}/{{corpus}}/seed{{seed}}.log",
    conda:
        "../../envs/reference.yaml"
    threads: model_threads
    resources:
        **evaluation_needs(),
    params:
        folder=lambda wildcards, output: str(BENCHMARK_FOLDER),
        forecast=lambda wildcards: study.model(wildcards.model).forecast.plain(),
        most_forecasts=study.crosscheck.most_forecasts,
        code=lambda wildcards: code_version("mixpick.benchmark.crosscheck.compare"),
    script:
        "../scripts/crosscheck_model.py"
