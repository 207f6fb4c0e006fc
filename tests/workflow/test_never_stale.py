"""Whatever was deleted, killed or edited: the exact jobs that run, and the right scores."""

import os
import shutil
import signal

import pytest
from sales_study import ANALYSIS, TABLES, assert_right_scores, runs, trained, write_sales
from slurm_cluster import wait_for

from mixpick.files import read_json
from mixpick.jobs import State, read_status

pytestmark = pytest.mark.slow
BOTH = ("real", "smooth")
RESCORED = runs(*BOTH, rules=["evaluate_model"])
REFERENCES = {"evaluate_baseline", "evaluate_reference seasonal-quantiles"}
NEW_BENCHMARK = {"prepare_benchmark"} | REFERENCES | RESCORED
NEW_REAL = {"sample_own", "build_corpus real"} | runs("real")
MODEL = "runs/moirai/smooth/seed42"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (None, NEW_BENCHMARK | NEW_REAL),
        ({"benchmark": {"horizon": 30}}, NEW_BENCHMARK | NEW_REAL),
        ({"corpora": {"smooth": {"ets": 1}}}, {"build_corpus smooth"} | runs("smooth")),
        ({"seeds": [42, 43]}, runs(*BOTH, seed=43)),
        ({"benchmark": {"season": 5}}, NEW_BENCHMARK),
    ],
    ids=["file", "horizon", "weights", "seed", "season"],
)
def test_a_change_counts_without_snakemakes_notes(sales, change, expected):
    shutil.rmtree(sales.folder / ".snakemake")
    sales.configure(**change) if change else write_sales(sales.folder / "sales.csv", seed=1)
    assert sales.jobs_run("tables") == expected | TABLES
    assert_right_scores(sales)


def test_deleted_shards_retrain_nothing(sales):
    shards = {"generate_shard ets 00000", "generate_shard sde 00000", "sample_own"}
    manifests = {"build_corpus real", "build_corpus smooth"}
    shutil.rmtree(sales.results / "shards")
    sales.configure(analysis={"feature_windows": 20})
    reused = {"reuse_shard ets 00000", "reuse_shard sde 00000", "reuse_real"}
    assert sales.plan() == reused | {"measure_features", "make_figures", "make_report"}

    assert sales.mixpick("clean", "--delete").count("_store/shards/") == 3
    sales.configure(models={"moirai": {"forecast": {"samples": 7}}})
    assert sales.jobs_run("tables") == RESCORED | TABLES
    sales.configure(seeds=[42, 43])
    assert sales.jobs_run("tables") == shards | manifests | runs(*BOTH, seed=43) | TABLES
    assert_right_scores(sales)


def start_training(project, steps, **options):
    """Snakemake and the process of its one job, which is held still once it trains."""
    project.configure(train_on=["smooth"], models={"moirai": {"training": {"steps": steps}}})
    log = project.results / "logs/train/moirai/smooth/seed42.log"
    with (project.folder / "output").open("w") as output:
        snakemake = project.start("tables", "--cores", 1, output=output, **options)
    wait_for(
        lambda: (
            log.exists()
            and read_status(log).state is State.RUNNING
            and "training" in log.read_text().rpartition("started")[2]
        )
    )
    job = read_json(log.with_suffix(".status"))["pid"]
    os.kill(job, signal.SIGSTOP)
    return snakemake, job, log


def test_a_job_that_outlives_its_snakemake_is_neither_lost_nor_mistaken(sales):
    snakemake, job, log = start_training(sales, 300)
    snakemake.kill()
    assert "running" in sales.mixpick("status", "miniature").splitlines()[0]
    os.kill(job, signal.SIGCONT)
    wait_for(lambda: read_status(log).state is State.FINISHED)
    expected = runs("smooth", rules=["evaluate_model"]) | TABLES
    assert sales.plan("tables", "--rerun-incomplete") == expected
    assert sales.jobs_run("tables") == expected
    assert_right_scores(sales)


def test_status_knows_a_killed_job_at_once(sales):
    snakemake, job, _ = start_training(sales, 300)
    snakemake.kill()
    os.kill(job, signal.SIGKILL)
    first, *_, last = sales.mixpick("status", "miniature").splitlines()
    assert first.split()[:3] == ["moirai/smooth/seed42", "failed", "killed,"]
    assert last == "miniature: 0 done, 0 running, 1 failed, 0 waiting"
    assert "_store/unfinished/" in sales.mixpick("clean")


def test_a_study_runs_once_at_a_time_and_an_older_job_overwrites_nothing(sales):
    snakemake, job, log = start_training(sales, 300)
    sales.configure("other.yaml", name="other", models={"moirai": {"training": {"steps": 5}}})
    sales.run("train", "--cores", 1, study="other.yaml")
    sales.configure(models={"moirai": {"training": {"steps": 6}}})
    assert "miniature is already running" in sales.run("--cores", 1, succeeds=False)
    assert "unfinished" not in sales.mixpick("clean", "--delete")

    snakemake.kill()
    assert sales.jobs_run("tables") == runs("smooth") | TABLES
    os.kill(job, signal.SIGCONT)
    wait_for(lambda: "changed while it ran" in read_status(log).message, 60)
    assert read_json(sales.results / MODEL / "training.json")["steps"] == 6
    assert sales.plan("tables") == set()
    assert_right_scores(sales)
    sales.configure(models={"moirai": {"training": {"steps": 300}}})
    assert "reuse_run moirai smooth 42" in sales.plan("tables")


def test_an_edit_reruns_what_it_touches_unless_it_is_declared_harmless(sales):
    sales.edit("src/mixpick/models/moirai/settings.py", "HEAD_WIDTH = 64", "HEAD_WIDTH = 32")
    assert sales.plan() == runs(*BOTH) | ANALYSIS
    sales.edit("src/mixpick/models/moirai/settings.py", "HEAD_WIDTH = 32", "HEAD_WIDTH = 0x40 + 0")
    sales.edit("src/mixpick/generators/sde.py", "import math", "import math\nUNUSED = 1")
    assert "moirai.training" in sales.mixpick(
        "harmless", "miniature", "--only", "mixpick.models.moirai.settings"
    )
    sde = {"generate_shard sde 00000", "build_corpus smooth"}
    assert sales.jobs_run("tables") == sde | runs("smooth") | TABLES
    provenance = read_json(sales.results / "study.json")["provenance"]
    assert provenance["edited"]["mixpick.generators.sde"] == ["mixpick.generators.sde"]
    assert provenance["harmless"] == [
        f"mixpick.models.moirai.{x}" for x in ("forecasting", "training")
    ]
    assert_right_scores(sales)


def test_an_upgrade_reruns_only_what_the_release_says_it_changes(sales):
    sales.edit("src/mixpick/training/loop.py", "stopped on request", "asked to stop")
    assert sales.plan("tables") == set()
    sales.edit("src/mixpick/training/loop.py", "_CURVE_POINTS = 500", "_CURVE_POINTS = 250 * 2")
    sales.release()
    assert sales.plan("tables") == set()
    sales.edit("src/mixpick/models/moirai/forecasting.py", "VERSION = 1", "VERSION = 99")
    sales.release()
    assert "No code was edited" in sales.mixpick("harmless", "miniature")
    assert sales.plan("tables") == RESCORED | TABLES


def test_a_second_benchmark_retrains_only_if_it_moves_the_cut(sales):
    write_sales(sales.folder / "other.csv", seed=5, stores=["east"])
    sales.configure(benchmarks={"b": {"origin": "own", "path": "other.csv", "horizon": 30}})
    scored = {" ".join([x.split()[0], "benchmarks/b/", *x.split()[1:]]) for x in NEW_BENCHMARK}
    assert sales.plan("tables") == scored | TABLES
    sales.configure(benchmarks={"b": {"path": "sales.csv"}})
    assert trained(sales.jobs_run()) == {"moirai real 42"}
    assert_right_scores(sales)
    assert 'href="benchmarks/b/report.html"' in (sales.results / "report.html").read_text()
    assert (sales.results / "benchmarks/b/report.html").exists()
