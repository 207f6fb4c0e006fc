SEARCH = f"{RESULTS}/search"


rule run_proxy:
    """Train briefly on one random mixture, and score it on validation windows."""
    input:
        shards=proxy_shards,
        record=BENCHMARK_RECORD,
    output:
        scores=f"{SEARCH}/proxies/{{model}}/{{proxy}}.json",
    log:
        f"{RESULTS}/logs/search/{{model}}/{{proxy}}.log",
    wildcard_constraints:
        proxy=r"0|[1-9]\d*",
    conda:
        ENVIRONMENT
    threads: model_threads
    resources:
        **model_needs(costs.proxy),
    params:
        settings=lambda wildcards: study.search.proxy_settings(study.model(wildcards.model)),
        windows=proxy_windows,
        seed=study.seed,
        validation_series=study.search.validation_series,
        folder=lambda wildcards, output: str(BENCHMARK_FOLDER),
        code=lambda wildcards: code_version(
            "mixpick.search.proxy",
            *model_modules(wildcards.model, "training"),
            *model_modules(wildcards.model, "forecasting"),
        ),
    script:
        "../scripts/run_proxy.py"


rule propose_mixture:
    """Fit the proxies' scores, and propose the best mixture for one model and goal."""
    input:
        proxies=lambda wildcards: expand(
            rules.run_proxy.output.scores,
            model=study.learned[wildcards.learned][0],
            proxy=range(study.search.proxies),
        ),
    output:
        proposal=f"{SEARCH}/{{learned}}.json",
        entry=f"{SEARCH}/{{learned}}.yaml",
    log:
        f"{RESULTS}/logs/search/{{learned}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        tasks=lambda wildcards: [
            task.key for task in study.learned[wildcards.learned][1].select(TASKS)
        ],
        code=code_version("mixpick.search.proposal"),
    script:
        "../scripts/propose_mixture.py"


rule build_learned_corpus:
    """List the rows of the shards that make up a proposed mixture."""
    input:
        shards=[shard_paths(generator) for generator in study.search.over],
        proposal=rules.propose_mixture.output.proposal,
    output:
        manifest=f"{RESULTS}/corpora/{{learned}}.json",
    log:
        f"{RESULTS}/logs/corpora/{{learned}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        windows=study.windows,
        code=code_version("mixpick.corpus.manifest", "mixpick.weights"),
    script:
        "../scripts/build_learned_corpus.py"
