import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import mixpick
from mixpick.cli import main
from mixpick.corpus.manifest import Corpus, source_counts
from mixpick.jobs import State, write_status

pytestmark = pytest.mark.slow


def test_the_whole_graph_ends_in_scores_tables_and_a_report(finished):
    scores = pd.read_csv(finished.results / "scores.csv")
    assert list(scores.columns[:6]) == ["model", "corpus", "seed", "task", "crps", "mase"]
    assert scores.groupby(["model", "corpus"]).size().tolist() == [3] * 32
    assert scores["crps"].gt(0).all()
    assert scores["crps"].nunique() > 80
    assert "small-scale study" in (finished.results / "report.html").read_text()
    assert {path.suffix for path in (finished.results / "tables").iterdir()} >= {
        ".csv",
        ".md",
        ".tex",
    }
    assert len(list((finished.results / "logs" / "train").rglob("*.log"))) == 32


def test_corpora_hold_the_generators_windows_in_exact_shares(finished):
    counts = source_counts(finished.results / "corpora" / "real75.json")
    assert counts.pop("real") == 90
    assert (len(counts), sum(counts.values()), set(counts.values())) == (11, 30, {2, 3})
    windows = Corpus(finished.results / "corpora" / "garch.json").read(np.arange(120))
    np.testing.assert_array_equal(windows, mixpick.generate("garch", 120, length=64))


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run("--cores", 1)


def test_one_run_builds_only_what_it_needs(project):
    project.configure(corpora={"pair": {"ets": 1, "tsi": 1}})
    assert project.plan("results/miniature/runs/moirai/pair/seed42/all_results.csv") == {
        "generate_shard ets 00000",
        "generate_shard tsi 00000",
        "build_corpus pair",
        "train_model moirai pair 42",
        "prepare_benchmark",
        "evaluate_model moirai pair 42",
    }


def test_the_slurm_profile_plans_the_papers_study_without_torch_numba_or_network(project):
    (project.folder / "src" / "sitecustomize.py").write_text(
        "import sys\n"
        "sys.modules.update(torch=None, numba=None)\n"
        "def refuse(event, arguments):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo'):\n"
        "        raise SystemExit('the plan used the network')\n"
        "sys.addaudithook(refuse)\n"
    )
    rules = [job.split()[0] for job in project.plan("--profile", "slurm", study=None)]
    assert (rules.count("train_model"), rules.count("evaluate_model")) == (52, 52)
    assert rules.count("build_corpus") == 16


def test_the_default_study_is_the_quick_one_and_passes_the_linter(project):
    assert "train_model chronos real25 43" in project.plan(study=None)
    assert "good condition" in project.run("--lint", study=None)


def test_a_bad_configuration_stops_before_any_job_without_a_traceback(project):
    project.configure(models={"moirai": {"training": {"learning_rat": 0.1}}})
    output = project.run("--cores", 1, succeeds=False)
    assert "unknown key 'learning_rat'; the nearest valid one is 'learning_rate'" in output
    assert "Traceback" not in output
    assert not (project.folder / "results").exists()


def test_a_study_that_cannot_fit_the_disk_stops_before_any_job(project):
    project.configure(windows=100_000_000, shard_windows=50_000_000, length=16_384)
    output = project.run("generate", "--cores", 1, succeeds=False)
    # Twelve sources, at four bytes a point and 3% more.
    assert "cannot write results/miniature/shards: it needs 81,012" in output
    assert not (project.results / "logs").exists()


def test_a_failed_jobs_cause_is_said_last_without_a_traceback(project):
    (project.folder / "mine.py").write_text("def short(rng, length):\n    return [0.0, 1.0]\n")
    project.configure(own_generators={"short": "mine:short"})
    output = project.run("results/miniature/shards/short/00000.arrow", "--cores", 1, succeeds=False)
    _, after = output.split("Exiting because a job execution failed")
    assert re.search(r"^Error: .*short.* \(results/miniature/logs/\S+\)$", after, re.M)
    assert "Traceback" not in output


def test_a_library_that_does_not_load_is_in_the_jobs_log_and_the_status(project, monkeypatch):
    (project.folder / "src/numba.py").write_text("raise ImportError('no libfoo.so here')")
    shard = "results/miniature/shards/ets/00000.arrow"
    output = project.run(shard, "--cores", 1, succeeds=False)
    assert "Error: ImportError: no libfoo.so here (results/miniature/logs/generate/" in output
    monkeypatch.chdir(project.folder)
    assert "no libfoo.so here" in CliRunner().invoke(main, "status miniature").output


def test_a_study_file_on_the_cluster_must_say_what_it_extends(project):
    (project.folder / "my.yaml").write_text("seeds: [1]\n")
    output = project.run("--profile", "slurm", "-n", study="my.yaml", succeeds=False)
    assert "needs its own `name`, and `extends: quick` or `extends: paper`" in output


def test_one_study_cannot_overwrite_anothers_results(moved):
    (moved.folder / "config/miniature.yaml").write_text("name: miniature\nextends: paper\n")
    output = moved.run("-n", study="config/miniature.yaml", succeeds=False)
    assert "holds the results of miniature.yaml" in output


def test_command_line_overrides_keep_their_types_and_siblings(finished):
    overrides = [
        "seeds=[42,1]",
        "train_on=[real]",
        "models={moirai: {training: {learning_rate: 4e-3}}}",
    ]
    new = finished.plan("evaluate", "--config", *overrides) - {"evaluate"}
    assert new == {
        f"{r}_model {m} real 1" for r in ("train", "evaluate") for m in ("chronos", "moirai")
    }


def test_the_crosscheck_passes_and_fails_on_scores_that_upstream_does_not_give(moved):
    pytest.importorskip("chronos", reason="needs the reference dependency group")
    moved.run("crosscheck", "--cores", 2)
    comparisons = sorted(moved.results.glob("runs/*/real25/seed42/crosscheck.csv"))
    assert [len(pd.read_csv(path).query("agrees")) for path in comparisons] == [8, 8]

    path = comparisons[1].with_name("all_results.csv")
    results = pd.read_csv(path)
    results["eval_metrics/mean_weighted_sum_quantile_loss"] *= 1.5
    results.to_csv(path, index=False)
    comparisons[1].unlink()
    assert "beyond sampling noise" in moved.run("crosscheck", "--cores", 1, succeeds=False)


def test_status_tells_done_running_failed_and_waiting_apart(moved, monkeypatch):
    (moved.results / "runs/moirai/tsi/seed42/training.json").unlink()
    for corpus in ("ets", "sde"):
        (moved.results / f"runs/moirai/{corpus}/seed42/all_results.csv").unlink()
    logs = moved.results / "logs/evaluate/moirai"
    write_status(logs / "ets/seed42.log", State.RUNNING, "started")
    write_status(logs / "sde/seed42.log", State.FAILED, "disk full")
    monkeypatch.chdir(moved.folder)
    output = CliRunner().invoke(main, ["status", "miniature.yaml"]).output
    assert output.endswith("miniature: 29 done, 1 running, 1 failed, 1 waiting\n")
    assert "failed   disk full" in output
