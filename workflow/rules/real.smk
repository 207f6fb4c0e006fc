from mixpick.benchmark.tasks import held_out_names
from mixpick.corpus.real.pools import is_url
from mixpick.corpus.stamps import data_stamp, file_stamp

REAL = f"{RESULTS}/real"
REAL_COPY = study.real.local_copy()
REAL_DATASETS = study.real.datasets(held_out_names(study.benchmark.origin))
REAL_REQUEST = {
    "origin": study.real.origin,
    "datasets": REAL_DATASETS,
    "windows": study.windows,
    "length": study.length,
    "seed": study.seed,
    "floor": study.real.floor,
    "overlap": study.real.overlap,
}
REAL_OUTPUTS = {
    "shards": shard_paths("real"),
    "audit": f"{REAL}/audit.json",
    "provenance": f"{REAL}/windows.parquet",
}
SAMPLE = [f"{REAL}/samples/{{dataset}}{suffix}" for suffix in (".f32", ".npz")]
# Jobs hold one block of windows at a time, but a record of a few hundred bytes for each window.
REAL_MEM_MB = 2000 + study.windows // 1000

# The benchmark's rules come later, so its record and folder are named through functions.
# Snakemake does not track a param whose function takes `output`: files and folders may move.
if study.real.origin == "own":

    rule sample_own:
        """Sample the real reference from the user's file, up to the benchmark's test periods."""
        input:
            record=lambda wildcards: BENCHMARK_RECORD,
        output:
            **REAL_OUTPUTS,
        log:
            f"{RESULTS}/logs/sample_own.log",
        priority: 1
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(mem_mb=REAL_MEM_MB + costs.reading_mb(REAL_COPY), minutes=20),
        params:
            request=REAL_REQUEST,
            reading=study.real.reading.plain(),
            shard_windows=study.shard_windows,
            data=lambda wildcards: file_stamp(REAL_COPY),
            file=lambda wildcards, output: REAL_COPY,
            benchmark=lambda wildcards, output: str(BENCHMARK_FOLDER),
            code=code_version("mixpick.corpus.real.own", "mixpick.benchmark.held_out"),
        script:
            "../scripts/sample_own.py"

elif study.real.origin == "embedded":

    rule sample_embedded:
        """Sample the real reference from the installed packages."""
        input:
            lambda wildcards: BENCHMARK_RECORD if study.benchmark.origin == "own" else [],
        output:
            **REAL_OUTPUTS,
        log:
            f"{RESULTS}/logs/sample_embedded.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(mem_mb=REAL_MEM_MB, minutes=10),
        params:
            request=REAL_REQUEST,
            shard_windows=study.shard_windows,
            benchmark=lambda wildcards, output: str(BENCHMARK_FOLDER),
            code=code_version("mixpick.corpus.real.embedded", "mixpick.corpus.leaks"),
        script:
            "../scripts/sample_embedded.py"

else:
    if REAL_COPY:

        rule plan_real_copy:
            """Measure the user's copy of the pool, and allocate the windows."""
            output:
                plan=f"{REAL}/plan.json",
            log:
                f"{RESULTS}/logs/plan_real.log",
            conda:
                ENVIRONMENT
            threads: 1
            resources:
                **needs(mem_mb=2000, minutes=60),
            params:
                request=REAL_REQUEST,
                data=lambda wildcards: data_stamp(REAL_COPY, REAL_DATASETS),
                folder=lambda wildcards, output: REAL_COPY,
                code=code_version("mixpick.corpus.real.planning"),
            script:
                "../scripts/plan_real_copy.py"

        rule sample_dataset:
            """Sample one data set in place."""
            input:
                plan=f"{REAL}/plan.json",
            output:
                SAMPLE,
            log:
                f"{RESULTS}/logs/real/{{dataset}}.log",
            conda:
                ENVIRONMENT
            threads: 1
            resources:
                **needs(mem_mb=REAL_MEM_MB, minutes=60),
            params:
                folder=lambda wildcards, output: REAL_COPY,
                code=code_version("mixpick.corpus.real.sampling"),
            script:
                "../scripts/sample_dataset.py"

    else:
        workflow.register_resource("downloads", study.real.parallel_downloads)

        rule plan_real_download:
            """Allocate the windows, and choose the files to download."""
            input:
                [] if is_url(study.real.index) else Path(study.real.index).expanduser(),
            output:
                plan=f"{REAL}/plan.json",
            log:
                f"{RESULTS}/logs/plan_real.log",
            localrule: True
            conda:
                ENVIRONMENT
            params:
                request=REAL_REQUEST,
                revision=study.real.revision,
                sizes=study.real.index,
                download_gb=study.real.download_gb,
                code=code_version("mixpick.corpus.real.planning"),
            script:
                "../scripts/plan_real_download.py"

        rule stream_dataset:
            """Sample one data set from the hub, with one of its files on disk at a time."""
            input:
                plan=f"{REAL}/plan.json",
            output:
                SAMPLE,
            log:
                f"{RESULTS}/logs/real/{{dataset}}.log",
            localrule: True
            conda:
                ENVIRONMENT
            resources:
                downloads=1,
            params:
                folder=None,
                code=code_version("mixpick.corpus.real.sampling"),
            script:
                "../scripts/sample_dataset.py"

    rule assemble_real:
        """Backfill and shuffle the samples into shards, and audit them."""
        input:
            samples=expand(SAMPLE, dataset=REAL_DATASETS),
            plan=f"{REAL}/plan.json",
        output:
            **REAL_OUTPUTS,
        log:
            f"{RESULTS}/logs/assemble_real.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(mem_mb=REAL_MEM_MB, minutes=10 + study.windows // 20_000),
        params:
            shard_windows=study.shard_windows,
            code=code_version("mixpick.corpus.real.assembly"),
        script:
            "../scripts/assemble_real.py"
