"""For each rule whose result the store keeps, one that takes it from there. It needs no inputs, no
GPU and no place in a queue."""

REUSE_RULES = {
    "generate_shard": "reuse_shard",
    "generate_own_shard": "reuse_own_shard",
    "sample_own": "reuse_real",
    "sample_embedded": "reuse_real",
    "assemble_real": "reuse_real",
    "plan_real_copy": "reuse_real_plan",
    "plan_real_download": "reuse_real_plan",
    "prepare_benchmark": "reuse_benchmark",
    "download_benchmark": "reuse_benchmark_record",
    "train_model": "reuse_run",
    "evaluate_model": "reuse_scores",
    "evaluate_baseline": "reuse_baseline",
    "evaluate_reference": "reuse_reference",
    "run_proxy": "reuse_proxy",
    "propose_mixture": "reuse_proposal",
}

for maker in list(workflow.rules):
    if "job" in maker.params.keys():
        RESULT_OF_RULE[maker.name] = maker.params.job.result_of
    if maker.name in REUSE_RULES:
        workflow.ruleorder(REUSE_RULES[maker.name], maker.name)

        rule:
            name:
                REUSE_RULES[maker.name]
            input:
                stored_entry_of(RESULT_OF_RULE[maker.name]),
            output:
                *(directory(str(x)) if x.is_directory else str(x) for x in maker.output),
            log:
                *maker.log,
            localrule: True
            conda:
                ENVIRONMENT
            params:
                job=reuse_job_of(RESULT_OF_RULE[maker.name]),
            script:
                SCRIPT
