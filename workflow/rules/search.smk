def search_shard_of(wildcards):
    return recipes.search.shard(wildcards.source, LENGTHS[wildcards.windows])


rule sample_for_search:
    """Draw a source that holds real data again, up to the validation windows."""
    input:
        inputs_of(search_shard_of),
    output:
        f"{RESULTS}/search/{{windows}}shards/{{source}}/00000.arrow",
    log:
        f"{RESULTS}/logs/search/{{windows}}shards/{{source}}.log",
    threads: 1
    resources:
        **needs(mem_mb=REAL_MEM_MB + costs.reading_mb(study.real.local_copy()), minutes=20),
    conda:
        ENVIRONMENT
    params:
        job=job_of(search_shard_of),
    script:
        SCRIPT


rule run_proxy:
    """Train briefly on one random mixture, and score it on validation windows."""
    input:
        inputs_of(proxy_of),
    output:
        f"{RESULTS}/search/proxies/{{model}}/{{proxy}}.json",
    log:
        f"{RESULTS}/logs/search/{{model}}/{{proxy}}.log",
    threads: study.threads
    resources:
        **model_needs(costs.proxy, proxy_of),
    conda:
        ENVIRONMENT
    params:
        job=job_of(proxy_of),
    script:
        SCRIPT


rule propose_mixture:
    """Fit the proxies' scores, and propose the best mixture for one model and goal."""
    input:
        inputs_of(proposal_of),
    output:
        f"{RESULTS}/search/{{learned}}.json",
        f"{RESULTS}/search/{{learned}}.yaml",
    log:
        f"{RESULTS}/logs/search/{{learned}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(proposal_of),
    script:
        SCRIPT


rule build_learned_corpus:
    """List the rows of the shards that make up a proposed mixture."""
    input:
        inputs_of(corpus_of),
    output:
        f"{WINDOWS}corpora/{{learned}}.json",
    log:
        f"{WINDOWS_LOGS}corpora/{{learned}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(corpus_of),
    script:
        SCRIPT
