"""Studies that release 0.1.0 made, taken over in place. Its code comes from git."""

import json
import shutil
import subprocess

import pandas as pd
import pytest
from projects import Project
from sales_study import assert_right_scores, trained, write_sales, write_sales_study

from mixpick.files import read_json
from mixpick.locations import PROJECT

pytestmark = pytest.mark.slow
RELEASE = "ca72247"
ALL = {"chronos real 42", "chronos smooth 42"}


@pytest.fixture(scope="session")
def old_release(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {RELEASE} in git")
    old = Project(tmp_path_factory.mktemp("old"))
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=old.folder, check=True)
    benchmark = {"origin": "embedded", "tasks": ["hyndsight"]}
    write_sales_study(old.folder, train_models=["chronos"], benchmark=benchmark)
    old.run("tables", "--cores", 2)
    return old


@pytest.fixture
def upgraded(old_release, project):
    for folder in ("results", ".snakemake"):
        shutil.copytree(old_release.folder / folder, project.folder / folder)
    for file in ("miniature.yaml", "sales.csv"):
        shutil.copy(old_release.folder / file, project.folder)
    return project


def second_study(project):
    (project.folder / "b.yaml").write_text("name: b\nextends: miniature.yaml\n")
    return trained(project.plan("train", study="b.yaml"))


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_it_is_kept_whole_and_shared_even_if_the_takeover_is_interrupted(upgraded, old_release):
    before = contents(upgraded.results)
    assert not {job.split()[0] for job in upgraded.plan()} & {"train_model", "evaluate_model"}
    assert contents(upgraded.results) == before

    hook = upgraded.folder / "src/sitecustomize.py"
    hook.write_text(
        "import os, sys\n"
        "def die(event, arguments):\n"
        "    if event == 'os.rename' and str(arguments[1]).endswith('.model.recipe'): os._exit(9)\n"
        "sys.addaudithook(die)\n"
    )
    upgraded.run("tables", "--cores", 1, succeeds=False)
    assert contents(upgraded.results).items() > before.items()
    hook.unlink()

    jobs = {job.split()[0] for job in upgraded.jobs_run("tables")}
    assert not jobs & {"train_model", "evaluate_model", "generate_shard", "sample_own"}
    after = contents(upgraded.results)
    assert all(
        after[name] == old for name, old in before.items() if name.parts[0] in ("runs", "shards")
    )
    scores = (pd.read_csv(each.results / "scores.csv") for each in (upgraded, old_release))
    pd.testing.assert_frame_equal(*scores)
    assert read_json(upgraded.results / "study.json")["provenance"]["unverified"] == {}
    assert second_study(upgraded) == set()


def test_this_release_draws_and_trains_what_that_one_did(upgraded, old_release):
    upgraded.run("train", "--forceall", "--cores", 2)
    for path in old_release.results.glob("runs/*/*/*/model/model.safetensors"):
        again = upgraded.results / path.relative_to(old_release.results)
        assert again.read_bytes() == path.read_bytes()


def test_it_needs_neither_its_shards_nor_the_whole_study_at_once(upgraded):
    shutil.rmtree(upgraded.results / "shards")
    upgraded.run("train", "--cores", 1, "--config", "train_on=[real]")
    assert trained(upgraded.jobs_run("tables")) == set()


def test_what_its_records_contradict_is_made_again(upgraded):
    shutil.rmtree(upgraded.folder / ".snakemake")
    write_sales(upgraded.folder / "sales.csv", seed=1)
    (upgraded.results / "runs/chronos/smooth/seed42/model/model.safetensors").touch()
    jobs = upgraded.plan("evaluate")
    assert trained(jobs) == {"chronos real 42"}
    assert "evaluate_model chronos smooth 42" in jobs

    upgraded.configure(corpora={"smooth": {"ets": 1}})
    upgraded.configure(benchmark={"origin": "own", "path": "sales.csv", "horizon": 7})
    assert trained(upgraded.jobs_run("tables")) == ALL
    assert_right_scores(upgraded)


def test_what_they_cannot_vouch_for_is_kept_flagged_and_never_shared(upgraded):
    path = upgraded.results / "runs/chronos/smooth/seed42/training.json"
    path.write_text(json.dumps(read_json(path) | {"code": "0123456789abcdef"}))
    assert trained(upgraded.jobs_run("tables")) == set()
    flagged = read_json(upgraded.results / "study.json")["provenance"]["unverified"]
    assert set(flagged) == {f"runs/chronos/smooth/seed42/{x}" for x in ("model", "all_results.csv")}
    assert "was edited" in (upgraded.results / "tables/ranking.md").read_text()
    assert second_study(upgraded) == {"chronos smooth 42"}
    assert not list(upgraded.folder.glob("results/_store/*/chronos-smooth-*"))
