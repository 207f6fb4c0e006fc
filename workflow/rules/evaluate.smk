from mixpick.benchmark.tasks import GIFT_EVAL_REPOSITORY, folders_of
from mixpick.series.hub import download_folder
from mixpick.corpus.stamps import data_stamp, file_stamp

TASKS = study.benchmark.selected()
TASK_KEYS = [task.key for task in TASKS]
BENCHMARK_RECORD = f"{RESULTS}/benchmark.json"
PREPARE_LOG = f"{RESULTS}/logs/prepare_benchmark.log"

# Snakemake does not track a param whose function takes `output`. The rules below get their folder
# in that way, so that moving the data reruns nothing.
if study.benchmark.origin == "embedded":
    BENCHMARK_FOLDER = f"{RESULTS}/benchmark"

    rule write_embedded_benchmark:
        """Save the benchmark's series from the installed packages."""
        output:
            folder=directory(BENCHMARK_FOLDER),
            record=BENCHMARK_RECORD,
        log:
            PREPARE_LOG,
        localrule: True
        conda:
            ENVIRONMENT
        params:
            tasks=TASK_KEYS,
            competition_series=study.benchmark.competition_series,
            code=code_version("mixpick.benchmark.embedded"),
        script:
            "../scripts/write_embedded_benchmark.py"

elif study.benchmark.origin == "own":
    BENCHMARK_FOLDER = f"{RESULTS}/benchmark"
    BENCHMARK_FILE = Path(study.benchmark.path).expanduser()

    rule write_own_benchmark:
        """Read the user's file, and save the series that can be scored."""
        output:
            folder=directory(BENCHMARK_FOLDER),
            record=BENCHMARK_RECORD,
        log:
            PREPARE_LOG,
        priority: 1
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(mem_mb=costs.reading_mb(BENCHMARK_FILE), minutes=20),
        params:
            horizon=study.benchmark.horizon,
            season=study.benchmark.season,
            reading=study.benchmark.reading.plain(),
            data=lambda wildcards: file_stamp(BENCHMARK_FILE),
            file=lambda wildcards, output: BENCHMARK_FILE,
            code=code_version("mixpick.benchmark.own"),
        script:
            "../scripts/write_own_benchmark.py"

elif study.benchmark.local_copy():
    BENCHMARK_FOLDER = study.benchmark.local_copy()

    rule check_benchmark:
        """Make sure that the user's copy of GIFT-Eval holds the study's tasks, whole."""
        output:
            record=BENCHMARK_RECORD,
        log:
            PREPARE_LOG,
        priority: 1
        localrule: True
        conda:
            ENVIRONMENT
        params:
            tasks=TASK_KEYS,
            data=lambda wildcards: data_stamp(BENCHMARK_FOLDER, folders_of(TASKS)),
            folder=lambda wildcards, output: str(BENCHMARK_FOLDER),
        script:
            "../scripts/check_benchmark.py"

else:
    BENCHMARK_FOLDER = download_folder(GIFT_EVAL_REPOSITORY, study.benchmark.revision)

    rule download_benchmark:
        """Download the study's tasks. Their files are not declared, or a failure would delete them."""
        output:
            record=BENCHMARK_RECORD,
        log:
            PREPARE_LOG,
        priority: 1
        localrule: True
        conda:
            ENVIRONMENT
        params:
            tasks=TASK_KEYS,
            revision=study.benchmark.revision,
        script:
            "../scripts/download_benchmark.py"


rule evaluate_baseline:
    """Score seasonal naive, by which every other score is divided."""
    input:
        record=BENCHMARK_RECORD,
    output:
        results=f"{RESULTS}/baseline/all_results.csv",
        details=f"{RESULTS}/baseline/evaluation.json",
    log:
        f"{RESULTS}/logs/evaluate/baseline.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(mem_mb=4000, minutes=20),
    params:
        folder=lambda wildcards, output: str(BENCHMARK_FOLDER),
        code=code_version("mixpick.benchmark.naive"),
    script:
        "../scripts/evaluate_baseline.py"


rule evaluate_model:
    """Score one run zero-shot. Finished tasks are kept in an undeclared file until all are done."""
    input:
        model=f"{RUN}/model",
        record=BENCHMARK_RECORD,
    output:
        results=f"{RUN}/all_results.csv",
        details=f"{RUN}/evaluation.json",
    log:
        f"{RESULTS}/logs/evaluate/{{model}}/{{corpus}}/seed{{seed}}.log",
    conda:
        ENVIRONMENT
    threads: model_threads
    resources:
        **evaluation_needs(),
    params:
        folder=lambda wildcards, output: str(BENCHMARK_FOLDER),
        forecast=lambda wildcards: study.model(wildcards.model).forecast.plain(),
        code=lambda wildcards: [
            code_version("mixpick.benchmark.trained"),
            forecast_code(wildcards.model),
        ],
    script:
        "../scripts/evaluate_model.py"
