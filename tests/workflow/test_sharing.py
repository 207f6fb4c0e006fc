"""The store: what studies share, what they never do, and what cleaning spares."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from sales_study import TABLES, assert_right_scores, runs, trained

import mixpick
from mixpick.files import read_json

pytestmark = pytest.mark.slow
WEIGHTS = "runs/moirai/smooth/seed42/model/model.safetensors"


def extend(project, name, **changes):
    text = json.dumps({"name": name, "extends": "miniature.yaml", **changes})
    (project.folder / f"{name}.yaml").write_text(text)
    return {"study": f"{name}.yaml"}


def entries(project, room):
    return sorted((project.folder / "results/_store" / room).iterdir())


def test_a_study_that_extends_a_finished_one_trains_only_its_new_mixture(sales, tmp_path):
    corpora = {"rough": {"ets": 1, "sde": 3}, "renamed": {"ets": 75, "sde": 25}}
    more = extend(sales, "more", corpora=corpora, train_on=["real", "renamed", "rough"])
    jobs = sales.jobs_run(**more)
    assert {job for job in jobs if job.split()[0].endswith("_model")} == runs("rough")
    assert not any(job.startswith(("generate", "sample", "prepare")) for job in jobs)
    assert_right_scores(sales, "more.yaml")

    archive = shutil.copytree(sales.folder / "results/more", tmp_path / "archive", symlinks=True)
    shutil.rmtree(sales.folder)
    renamed = archive / "runs/moirai/renamed/seed42"
    assert read_json(renamed / "training.json")["corpus"] == "renamed"
    assert "moirai/renamed/seed42" in (renamed / "all_results.csv").read_text()
    assert len(mixpick.load_results(archive).runs) == 3
    assert len(mixpick.Corpus(archive / "corpora/real.json")) == 120
    assert mixpick.load_forecaster(renamed / "model").context == 48


def test_two_studies_that_want_a_run_at_the_same_moment_pay_for_it_once(sales):
    longer = {"train_on": ["smooth"], "models": {"moirai": {"training": {"steps": 400}}}}
    both = [sales.start("tables", "--cores", 1, **extend(sales, x, **longer)) for x in "ab"]
    outputs = [process.communicate()[0] for process in both]
    assert [process.returncode for process in both] == [0, 0], outputs
    assert all("rule train_model" in output for output in outputs)
    logs = sales.folder.glob("results/[ab]/logs/train/moirai/smooth/seed42.log")
    assert sorted("taken from" in log.read_text() for log in logs) == [False, True]
    a, b = ((sales.folder / "results" / name / "scores.csv").read_text() for name in "ab")
    assert a == b
    assert_right_scores(sales, "b.yaml")


def test_a_run_in_another_precision_is_not_taken(sales):
    assert trained(sales.plan("train", **extend(sales, "gpu", device="cuda"))) == {
        "moirai real 42",
        "moirai smooth 42",
    }
    assert trained(sales.plan("train", **extend(sales, "cpu"))) == set()


def test_a_forced_run_is_really_trained(sales):
    before = (sales.results / WEIGHTS).stat().st_ino
    model = f"results/miniature/{Path(WEIGHTS).parent}"
    assert sales.jobs_run("tables", "--forcerun", model) == runs("smooth") | TABLES
    (stored,) = sales.folder.glob("results/_store/runs/moirai-smooth-*/model/model.safetensors")
    assert before != (sales.results / WEIGHTS).stat().st_ino == stored.stat().st_ino
    assert "taken from" not in (sales.results / "logs/train/moirai/smooth/seed42.log").read_text()
    assert stored.stat().st_mode & 0o222 == 0


def test_a_damaged_entry_is_never_taken(sales):
    real, smooth = (run / "model/model.safetensors" for run in entries(sales, "runs"))
    real.unlink()
    content = smooth.read_bytes()
    smooth.unlink()
    smooth.write_bytes(content[:-4] + b"flip")
    copy = extend(sales, "copy")
    output = sales.run("train", "--cores", 1, "--keep-going", succeeds=False, **copy)
    assert "was damaged or deleted: start the study again" in output
    assert trained(sales.jobs_run("tables", **copy)) == {"moirai smooth 42"}
    assert_right_scores(sales, "copy.yaml")


def test_scores_of_weights_that_someone_replaced_are_not_made(sales):
    shutil.copy(sales.results / WEIGHTS.replace("smooth", "real"), sales.results / WEIGHTS)
    sales.configure(models={"moirai": {"forecast": {"samples": 7}}})
    assert "is not as it was made" in sales.run("evaluate", "--cores", 1, "-k", succeeds=False)
    assert len(list(sales.folder.glob("results/_store/scores/moirai-smooth-*"))) == 1


def test_the_store_may_lie_on_another_disk_and_fills_again_after_a_purge(sales):
    with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as disk:
        shutil.rmtree(sales.folder / "results/_store")
        (sales.folder / "config/cluster.yaml").write_text(f"store: {disk}/store\n")
        assert "Nothing to be done" in sales.run("--cores", 1)
        assert trained(sales.jobs_run("tables", **extend(sales, "b", seeds=[42, 1]))) == {
            "moirai real 1",
            "moirai smooth 1",
        }
        assert len(list(Path(disk, "store/runs").iterdir())) == 4
    assert not (sales.folder / "results/_store").exists()
    assert_right_scores(sales, "b.yaml")


def test_clean_lists_and_deletes_only_what_no_study_uses(sales):
    assert "nothing that no study uses" in sales.mixpick("clean")
    wanted = extend(sales, "unfinished", train_on=["real"])
    sales.run("generate", "--cores", 1, **wanted)
    sales.configure(corpora={"smooth": {"ets": 1, "sde": 0}}, train_on=["smooth"])
    sales.run("evaluate", "--cores", 2)
    before = sorted(sales.folder.glob("results/_store/[rs]*/*"))
    *listed, total = sales.mixpick("clean").splitlines()
    unused = sorted(line.split("_store/")[1].rpartition("-")[0] for line in listed)
    assert unused == ["runs/moirai-smooth-42", "scores/moirai-smooth-42", "shards/sde"]
    assert "Add --delete" in total
    assert sorted(sales.folder.glob("results/_store/[rs]*/*")) == before
    sales.mixpick("clean", "--delete")
    assert len(entries(sales, "runs")) == 2
    assert trained(sales.plan("train", **wanted)) == set()


def as_a_plain_user(project, *arguments):
    """Root may write anywhere, unless it gives that right up."""
    plain = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    command = [*plain, sys.executable, "-c", "from mixpick.cli import main; main()", *arguments]
    return subprocess.run(
        command, cwd=project.folder, env=project.environment, capture_output=True, text=True
    )


def test_read_only_shards_are_replaced_but_a_read_only_folder_gets_one_line(sales):
    sales.configure(generators={"ets": {"alpha": 0.1}})
    done = as_a_plain_user(sales, "run", "miniature.yaml", "generate")
    assert (done.returncode, "generate_shard" in done.stderr) == (0, True), done.stderr
    for folder in (sales.results, sales.folder / ".snakemake"):
        folder.chmod(0o555)
        last = as_a_plain_user(sales, "run", "miniature.yaml").stderr.splitlines()
        assert last[-1] == f"Error: cannot write in {folder}: Permission denied"
    assert len(last) == 1
    assert as_a_plain_user(sales, "status", "miniature").stdout.endswith("1 waiting\n")
