"""What is kept and what is taken, when the store and a study's folder have parted."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from mixpick.errors import MixpickError
from mixpick.study.analysis_recipes import AnalysisRecipes
from mixpick.study.cleaning import clean
from mixpick.study.job import Job, _require_inputs, reuse_in_process


def test_clean_deletes_only_the_stores_own_folders(studies):
    plan = studies.start(cluster={"store": "scratch"})
    entry = studies.finish(plan, studies.run_and_scores(plan)[0])
    mine = [Path("scratch", x) for x in ("thesis/chapter-1", "runs/2024-05", "unfinished/draft")]
    for folder in mine:
        folder.mkdir(parents=True)
    shutil.rmtree("results/a/runs")
    studies.start(cluster={"store": "scratch"}, generator_seeds=[1])
    clean(delete=True)
    assert not entry.folder.exists()
    assert all(map(Path.exists, mine))


def test_a_result_that_the_store_lacks_joins_it_before_a_new_setting_replaces_it(studies):
    plan = studies.start()
    studies.finish(plan, studies.run_and_scores(plan)[0])
    shutil.rmtree(plan.store.root)
    changed = studies.start(seed=1)
    studies.finish(changed, studies.run_and_scores(changed)[0])
    back = studies.start()
    assert back.stored(studies.run_and_scores(back)[0])


@pytest.mark.parametrize("other_weights", [None, "forced by another study"])
def test_stored_scores_are_not_taken_for_weights_that_come_out_otherwise(studies, other_weights):
    plan = studies.start()
    run, scores = studies.run_and_scores(plan)
    entry = studies.finish(plan, run)
    studies.finish(plan, scores)
    for path in (run.files["training.json"], *scores.files.values()):
        path.unlink()
    shutil.rmtree(run.path)  # As `rm -r seed42/*` does, which spares the hidden records.

    def takes_scores():
        plan = studies.start()
        run, scores = studies.run_and_scores(plan)
        assert {run, scores} <= plan.jobs_for([run.need("training.json"), scores.need()])
        return plan.stored(scores) is not None

    assert takes_scores()
    plan.store.remove(entry.folder)
    if other_weights:
        other = studies.start("b")
        studies.finish(other, studies.run_and_scores(other)[0], other_weights)
    assert not takes_scores()


def test_scores_of_the_stores_weights_bring_those_weights_with_them(studies):
    more_samples = {"models": {"moirai": {"forecast": {"samples": 7}}}}
    a, b = studies.start("a"), studies.start("b", **more_samples)
    studies.finish(a, run := studies.run_and_scores(a)[0])
    for result in studies.run_and_scores(b):
        studies.finish(b, result, "forced by b")
    shutil.rmtree(run.path)
    plan = studies.start("a", **more_samples)
    run, scores = studies.run_and_scores(plan)
    assert plan.jobs_for([run.need("training.json"), scores.need()]) == {run, scores}
    assert all(map(plan.stored, (run, scores)))


def test_an_entry_that_was_made_again_since_planning_stays_in_the_store(studies):
    a, b = studies.start("a"), studies.start("b")
    planned = studies.finish(a, studies.run_and_scores(a)[0])
    forced = studies.finish(a, studies.run_and_scores(a)[0], "other weights")
    run = replace(studies.run_and_scores(b)[0], relabel=None)
    assert not reuse_in_process(Job(run, "b", b.store.root, "fp32", planned))
    assert forced.folder.exists()


def test_the_analysis_refuses_scores_that_were_overwritten(studies):
    plan = studies.start()
    for result in (results := studies.run_and_scores(plan)):
        studies.finish(plan, result)
    needs = [results[1].need()]
    table = replace(AnalysisRecipes(plan.recipes).scores(None), needs=needs, follows=[]).alone()
    _require_inputs(table)
    results[1].path.write_text("mine")
    with pytest.raises(MixpickError, match=r"all_results\.csv is not as it was made"):
        _require_inputs(table)


def test_a_studys_shards_may_be_a_link_to_another_disk(studies, monkeypatch):
    rename = os.rename

    def within_one_disk(source, target):
        if "results/a/shards" in str(target) and "results/a/shards" not in str(source):
            raise OSError(18, "Invalid cross-device link")
        rename(source, target)

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, within_one_disk)
    plan = studies.start()
    shard = plan.recipes.shard("ets", 0, 64)
    first = studies.finish(plan, shard, "first")
    shard.path.unlink()
    shard.path.hardlink_to(first.folder / "windows.arrow")
    changed = studies.start(seed=1)
    studies.finish(changed, changed.recipes.shard("ets", 0, 64), "second")
    assert shard.path.read_text() == "second"
    assert (first.folder / "windows.arrow").read_text() == "first"
