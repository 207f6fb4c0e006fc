REAL_OUTPUTS = [
    f"{WINDOWS}real/audit.json",
    f"{WINDOWS}real/windows.parquet",
    *(f"{WINDOWS}shards/real/{number:05d}.arrow" for number in range(study.shard_count())),
]
SAMPLE = [f"{WINDOWS}real/samples/{{dataset}}{suffix}" for suffix in (".f32", ".npz")]
# Jobs hold one block of windows at a time, but a record of a few hundred bytes for each window.
REAL_MEM_MB = 2000 + study.windows // 1000

if study.real.origin == "own":

    rule sample_own:
        """Sample the real reference from the user's file, up to the benchmarks' test periods."""
        input:
            inputs_of(real_of),
        output:
            REAL_OUTPUTS,
        log:
            f"{WINDOWS_LOGS}sample_own.log",
        priority: 1
        threads: 1
        resources:
            **needs(mem_mb=REAL_MEM_MB + costs.reading_mb(study.real.local_copy()), minutes=20),
        conda:
            ENVIRONMENT
        params:
            job=job_of(real_of),
        script:
            SCRIPT

elif study.real.origin == "embedded":

    rule sample_embedded:
        """Sample the real reference from the installed packages."""
        input:
            inputs_of(real_of),
        output:
            REAL_OUTPUTS,
        log:
            f"{WINDOWS_LOGS}sample_embedded.log",
        threads: 1
        resources:
            **needs(mem_mb=REAL_MEM_MB, minutes=10),
        conda:
            ENVIRONMENT
        params:
            job=job_of(real_of),
        script:
            SCRIPT

else:
    if study.real.local_copy():

        rule plan_real_copy:
            """Measure the user's copy of the pool, and allocate the windows."""
            input:
                inputs_of(pool_plan_of),
            output:
                f"{WINDOWS}real/plan.json",
            log:
                f"{WINDOWS_LOGS}plan_real.log",
            threads: 1
            resources:
                **needs(mem_mb=2000, minutes=60),
            conda:
                ENVIRONMENT
            params:
                job=job_of(pool_plan_of),
            script:
                SCRIPT

        rule sample_dataset:
            """Sample one data set in place."""
            input:
                inputs_of(sample_of),
            output:
                SAMPLE,
            log:
                f"{WINDOWS_LOGS}real/{{dataset}}.log",
            wildcard_constraints:
                dataset=one_of(study.real_datasets),
            threads: 1
            resources:
                **needs(mem_mb=REAL_MEM_MB, minutes=60),
            conda:
                ENVIRONMENT
            params:
                job=job_of(sample_of),
            script:
                SCRIPT

    else:
        workflow.register_resource("downloads", study.real.parallel_downloads)

        rule plan_real_download:
            """Allocate the windows, and choose the files to download."""
            input:
                inputs_of(pool_plan_of),
            output:
                f"{WINDOWS}real/plan.json",
            log:
                f"{WINDOWS_LOGS}plan_real.log",
            localrule: True
            conda:
                ENVIRONMENT
            params:
                job=job_of(pool_plan_of),
            script:
                SCRIPT

        rule stream_dataset:
            """Sample one data set from the hub, with one of its files on disk at a time."""
            input:
                inputs_of(sample_of),
            output:
                SAMPLE,
            log:
                f"{WINDOWS_LOGS}real/{{dataset}}.log",
            wildcard_constraints:
                dataset=one_of(study.real_datasets),
            localrule: True
            resources:
                downloads=1,
            conda:
                ENVIRONMENT
            params:
                job=job_of(sample_of),
            script:
                SCRIPT

    rule assemble_real:
        """Backfill and shuffle the samples into shards, and audit them."""
        input:
            inputs_of(real_of),
        output:
            REAL_OUTPUTS,
        log:
            f"{WINDOWS_LOGS}assemble_real.log",
        threads: 1
        resources:
            **needs(mem_mb=REAL_MEM_MB, minutes=10 + study.windows // 20_000),
        conda:
            ENVIRONMENT
        params:
            job=job_of(real_of),
        script:
            SCRIPT
