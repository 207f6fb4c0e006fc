"""Reading a study: what is refused, what is flagged, and what the verdicts say."""

import shutil

import numpy as np
import pandas as pd
import pytest

from mixpick.analysis.comparisons import compare
from mixpick.analysis.samples import Sources
from mixpick.analysis.study_folder import load_results, write_scores
from mixpick.analysis.verdicts import Verdict, contest
from mixpick.benchmark.leaderboard import CRPS, MASE, PREFIX
from mixpick.corpus.shards import open_shard
from mixpick.errors import MixpickError
from mixpick.files import read_json, write_json
from mixpick.report.answers import answer
from mixpick.report.command import tables_command

LEVELS = {"walk": (1.3, 1), "mix": (1.0, 3), "half": (0.799, 3), "most": (0.8, 3), "real": (0.9, 3)}
RUN = "runs/moirai/half/seed43"


@pytest.fixture
def study(make_study):
    return make_study(LEVELS)


def between(results, a, b):
    return contest(results, "moirai", "CRPS", [(a, b)]).between(a, b)


def answer_of(results):
    return answer(results, compare(results), "moirai")


def edit_json(path, change):
    record = read_json(path)
    change(record)
    write_json(path, record)


def edit_scores(path, change):
    change(pd.read_csv(path, index_col=0)).to_csv(path)


def test_scores_are_ratios_to_seasonal_naive_task_by_task(make_study, tmp_path):
    study = make_study({"walk": (0.5, 1), "real": (2.0, 2)}, noise=0)
    write_scores(study, tmp_path / "scores.csv")
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert list(scores) == ["model", "corpus", "seed", "task", "crps", "mase"]
    assert len(scores) == 3 * 18
    expected = scores["corpus"].map({"walk": 0.5, "real": 2.0})
    assert np.allclose(scores[["crps", "mase"]].T, expected)


def test_halving_one_task_and_doubling_another_scores_one(make_study):
    tasks = pd.Series({"a/H/short": "Energy", "b/H/short": "Energy"})
    results = load_results(make_study({"walk": (np.array([0.5, 2]), 1)}, tasks=tasks, noise=0))
    assert results.score("moirai", "walk") == pytest.approx(1)


def test_seasonal_naives_own_results_score_exactly_one(make_study):
    study = make_study({"walk": (0.5, 1)})
    reordered = pd.read_csv(study / "baseline/all_results.csv", dtype=str)[::-1]
    reordered.to_csv(study / "runs/moirai/walk/seed42/all_results.csv", index=False)
    results = load_results(study)
    assert [results.score("moirai", "walk", metric) for metric in ("CRPS", "MASE")] == [1, 1]


def test_runs_that_the_study_does_not_list_are_ignored(study):
    shutil.copytree(study / RUN, study / "runs/moirai/half/seed99")
    assert [run.seed for run in load_results(study).runs_of("moirai", "half")] == [42, 43, 44]


def test_every_missing_run_is_named(study):
    shutil.rmtree(study / RUN)
    (study / "runs/moirai/walk/seed42/training.json").unlink()
    with pytest.raises(MixpickError, match=r"2 runs missing.*walk, seed 42.*half, seed 43"):
        load_results(study)


@pytest.mark.parametrize("folder", [RUN, "baseline"])
@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf])
@pytest.mark.parametrize(("name", "column"), [("CRPS", CRPS), ("MASE", MASE)])
def test_an_unusable_score_is_named(make_study, folder, value, name, column):
    study = make_study({"half": (1, 2)})

    def spoil(rows):
        rows.loc["set3/H/short", PREFIX + column] = value
        return rows

    edit_scores(study / folder / "all_results.csv", spoil)
    with pytest.raises(MixpickError, match=f"{folder}.*{name} of the task set3/H/short"):
        load_results(study)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop("set3/H/short"), r"lacks 1 task \(set3/H/short\)"),
        (
            lambda rows: pd.concat([rows, rows.loc[["set3/H/short"]]]),
            "set3/H/short is listed twice",
        ),
        (
            lambda rows: pd.concat([rows, rows[:1].rename(lambda _: "new/D/short")]),
            r"extra 1 task \(new/D/short\)",
        ),
    ],
)
def test_other_tasks_are_refused(study, change, message):
    edit_scores(study / RUN / "all_results.csv", change)
    with pytest.raises(MixpickError, match=f"{RUN}.*{message}"):
        load_results(study)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.update(format=2), "upgrade mixpick"),
        (lambda x: x.pop("steps"), "lacks 'steps'"),
    ],
)
def test_a_record_of_another_kind_is_refused(study, change, message):
    edit_json(study / RUN / "training.json", change)
    with pytest.raises(MixpickError, match=message):
        load_results(study)


@pytest.mark.parametrize(
    ("file", "change", "difference"),
    [
        ("training.json", lambda x: x.update(steps=60), "steps 60 instead of 30"),
        ("training.json", lambda x: x["settings"]["network"].update(width=9), "network.width 9"),
        ("evaluation.json", lambda x: x["forecast"].update(samples=5), "forecast.samples 5"),
    ],
)
def test_another_budget_is_flagged_and_gets_no_verdict(study, tmp_path, file, change, difference):
    edit_json(study / RUN / file, change)
    results = load_results(study)
    assert between(results, "half", "mix").verdict is Verdict.UNFAIR
    assert between(results, "most", "mix").verdict is Verdict.BETTER
    assert f"half (seed 43) had {difference}" in tables_command(study, tmp_path, replicates=None)
    for path in [*tmp_path.glob("table*.md"), *tmp_path.glob("table*.tex")]:
        assert "Budgets differ" in path.read_text(encoding="utf-8")


def test_skipped_steps_and_other_code_are_flagged(study):
    edit_json(study / RUN / "training.json", lambda x: x.update(code="4567", skipped_steps=3))
    versions, skipped = load_results(study).cautions
    assert "2 versions of the code" in versions
    assert "3 on half (seed 43)" in skipped


def test_the_real_share_is_counted_from_the_manifest(study):
    assert load_results(study).cautions == []
    shutil.copy(study / "corpora/most.json", study / "corpora/half.json")
    results = load_results(study)
    assert results.corpora["half"].real_share == 0.75
    assert "half holds 75.0% real windows, but the study asks for 50.0%" in results.cautions[0]


def test_the_answer_names_the_best_its_ties_and_the_gain_over_real_data(study):
    found = answer_of(load_results(study))
    assert {found.best, found.findings["Tied with"][:-1]} == {"half", "most"}
    assert found.standing == "The best corpus, but others are tied with it"
    assert found.findings["Better than"] == "real and mix."
    gain = found.findings["Against real data alone"]
    assert gain.startswith("Better: its CRPS is 11.")
    assert found.findings["No verdict"].startswith("Against walk, because one seed")


def test_one_seed_gets_no_verdict_however_far_ahead(make_study):
    results = load_results(make_study(LEVELS | {"walk": (0.1, 1)}, noise=0))
    comparison = between(results, "walk", "half")
    assert (comparison.verdict, comparison.adjusted_p) == (Verdict.ONE_SEED, None)
    found = answer_of(results)
    assert found.best == "half"
    assert "of those with several seeds" in found.standing
    assert "walk (0.100) scored lower" in found.findings["No verdict"]


@pytest.mark.parametrize(("seeds", "scope"), [(3, ""), (1, " where there is a verdict")])
def test_a_clear_margin_is_claimed_only_over_corpora_with_a_verdict(make_study, seeds, scope):
    results = load_results(make_study({"half": (0.5, 3), "real": (1, 3), "walk": (0.6, seeds)}))
    assert answer_of(results).standing == f"The best corpus, by a clear margin{scope}"


def test_a_lead_that_fails_the_correction_is_not_settled(make_study):
    tasks = pd.Series({f"set{number}/H/short": "Energy" for number in range(10)})
    lead = np.exp(-0.08 + np.tile([0.1, -0.1], 5))  # t = -2.4, so p = 0.04.
    pair = {"half": (lead, 2), "real": (1, 2)}
    verdicts = [
        between(load_results(make_study(levels, tasks=tasks, noise=0)), "half", "real").verdict
        for levels in (pair, pair | {"mix": (1, 2), "most": (1, 2)})
    ]
    assert verdicts == [Verdict.BETTER, Verdict.UNSETTLED]


def test_a_sample_holds_distinct_windows_of_its_own_source(make_study):
    study = make_study({"half": (1, 1)})
    sources = Sources(load_results(study), study)
    assert sources.names == ["real", "noise", "walk", "wave"]
    for source, count in (("real", 50), ("walk", 20), ("wave", 20)):
        stored = open_shard(study / "shards" / source / "00000.arrow").blocks[0]
        drawn = {window.tobytes() for window in sources.sample(source, 50)}
        assert len(drawn) == count
        assert drawn <= {window.tobytes() for window in stored}


def test_the_command_refuses_bad_arguments_before_writing(study, tmp_path):
    with pytest.raises(MixpickError, match="neither a study's results folder"):
        tables_command(tmp_path, tmp_path / "out", replicates=None)
    with pytest.raises(MixpickError, match="replicates"):
        tables_command(study, tmp_path / "out", replicates=0)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("given", "used"), [(None, "10,000"), (300, "300")])
def test_the_command_uses_the_papers_replicates_unless_told(study, tmp_path, given, used):
    tables_command(study, tmp_path, replicates=given)
    assert f"with {used} replicates" in (tmp_path / "all.md").read_text(encoding="utf-8")
