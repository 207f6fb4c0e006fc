"""Leaving one out and learned mixtures, and studies with a user's own names and data."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from mixpick.analysis.comparisons import compare
from mixpick.analysis.study_folder import load_results
from mixpick.errors import MixpickError
from mixpick.files import read_json, write_json
from mixpick.report.answers import answer
from mixpick.report.figures import leave_one_out
from mixpick.report.tables.formats import to_csv

MODELS = ("moirai", "my_mlp.v2")
PARTS = ("walk", "wave", "noise")
TASKS = pd.Series({f"set{n}/H/short": ("Energy", "Sales")[n % 2] for n in range(12)})
IS_ENERGY = (TASKS == "Energy").to_numpy()
LEFT_OUT = {part: f"without-{part}" for part in PARTS}
CORPORA = {
    "mixed11": dict.fromkeys(PARTS, 1),
    **{name: {x: 1 for x in PARTS if x != part} for part, name in LEFT_OUT.items()},
    "learned-moirai": {"walk": 3, "wave": 1},
    "power-my_mlp.v2": {"wave": 1},
}
FIXED = {
    **{"walk": (1.3, 1), "wave": (1.2, 1), "mixed11": (1, 3), "real": (0.95, 3)},
    **{"half": (0.8, 3), "most": (np.where(IS_ENERGY, 0.7, 1.1), 3)},
}
ADDED = {
    **{"without-walk": (1.2, 3), "without-wave": (1, 3), "without-noise": (0.9, 3)},
    **{"learned-moirai": (0.9, 3), "power-my_mlp.v2": (np.where(IS_ENERGY, 0.5, 2), 3)},
}
GOALS = {
    "learned": {"domains": None, "terms": None},
    "power": {"domains": ["Energy"], "terms": None},
}
DESCRIBED = {
    "left_out": LEFT_OUT,
    "learned": {"learned-moirai": "moirai", "power-my_mlp.v2": "my_mlp.v2"},
    "settings": {"search": {"over": list(PARTS), "goals": GOALS}},
}


@pytest.fixture(scope="module")
def study(make_study, tabulate):
    folder = make_study(FIXED | ADDED, MODELS, CORPORA, TASKS, **DESCRIBED)
    tabulate(load_results(folder), folder / "tables")
    return folder


def test_each_generators_worth_is_the_planted_one(study):
    table = pd.read_csv(study / "tables/leave_one_out.csv")
    assert table.groupby(["Model", "Metric"]).ngroups == 4
    for _, rows in table.groupby(["Model", "Metric"]):
        assert rows["Left out"].tolist() == ["nothing", "walk", "wave", "noise"]
        assert rows["Rel. Δ"].tolist()[1:] == pytest.approx([0.2, 0, -0.1], abs=0.02)
        assert rows["Verdict"].tolist() == ["reference", "worse", "tied", "better"]
    results = load_results(study)
    assert answer(results, compare(results), "moirai").findings["Leaving one out"] == (
        "mixed11 is worse without walk. mixed11 is better without noise."
    )


def test_the_figure_of_worth_draws_the_table(study):
    rows = pd.read_csv(study / "tables/leave_one_out.csv")[1:4]
    results = load_results(study)
    lines = leave_one_out.worth(results, compare(results)).figure.axes[0].lines
    bars, marks = lines[0:6:2], lines[1:6:2]
    assert np.allclose([bar.get_xdata() for bar in bars], rows[["95% CI low", "95% CI high"]])
    assert np.allclose([mark.get_xdata()[0] for mark in marks], rows["Rel. Δ"])
    assert [mark.get_markerfacecolor() == "white" for mark in marks] == [False, True, False]


def test_added_corpora_change_none_of_the_papers_tables_of_scores(study, make_study, tabulate):
    plain = tabulate(load_results(make_study(FIXED, MODELS, CORPORA, TASKS)))
    papers = [
        x
        for x in plain.made
        if x.name[:7] in {f"table{n:02}" for n in (1, 2, 3, 4, 20, 21, 22, 23)}
    ]
    assert len(papers) == 8
    for table in papers:
        assert (study / f"tables/{table.name}.csv").read_text(encoding="utf-8") == to_csv(table)
    assert not plain.omitted
    assert not {"learned", "leave_one_out"} & {table.name for table in plain.made}


def test_a_learned_mixture_meets_the_blend_that_is_best_on_each_set_of_tasks(study):
    table = pd.read_csv(study / "tables/learned.csv")
    assert table[["Corpus", "Tasks", "N", "Against", "Verdict"]].to_numpy().tolist() == [
        ["learned-moirai", "all", 12, "mixed11", "better"],
        ["learned-moirai", "all", 12, "half", "worse"],
        ["power-my_mlp.v2", "all", 12, "mixed11", "tied"],
        ["power-my_mlp.v2", "all", 12, "half", "tied"],
        ["power-my_mlp.v2", "goal: Energy", 6, "mixed11", "better"],
        ["power-my_mlp.v2", "goal: Energy", 6, "most", "better"],
    ]
    planted = [0.9, 0.9 / 0.8, 1, 1 / 0.8, 0.5, 0.5 / 0.7]
    assert (1 + table["Rel. Δ"]).tolist() == pytest.approx(planted, rel=0.02)
    weights = pd.read_csv(study / "tables/learned_weights.csv").set_index("Name")["learned-moirai"]
    assert weights[[*PARTS, "Explained"]].tolist() == [0.75, 0.25, 0, 0.6]
    assert "walk 75.0% and wave 25.0%" in (study / "tables/learned.md").read_text(encoding="utf-8")


def test_the_report_shows_both(study, analyse):
    page = (analyse(study) / "report.html").read_text(encoding="utf-8")
    for name in ("leave_one_out", "table-leave_one_out", "table-learned", "table-learned_weights"):
        assert f'id="{name}"' in page
    assert (study / "figures/leave_one_out.pdf").exists()


@pytest.mark.parametrize("seeds", [1, 3])
def test_one_task_of_a_users_own_has_every_table_and_figure(make_study, analyse, seeds, tabulate):
    levels = {name: (np.mean(level), seeds) for name, (level, _) in (FIXED | ADDED).items()}
    del levels["half"], levels["most"]
    goals = {name: {"domains": None, "terms": ["h12"]} for name in GOALS}
    described = DESCRIBED | {"settings": {"search": {"over": PARTS, "goals": goals}}}
    tasks = pd.Series({"my sales/own/h12": "Own data"})
    folder = make_study(levels, MODELS, CORPORA, tasks, **described)
    audit = read_json(folder / "real/audit.json")
    write_json(folder / "real/audit.json", audit | {"notes": ["From 7 of the 9 series."]})
    page = (analyse(folder) / "report.html").read_text(encoding="utf-8")
    assert "From 7 of the 9 series." in page and "no fixed blend" in page

    results = load_results(folder)
    tables = tabulate(results, folder / "tables")
    assert all("nan" not in to_csv(table) for table in tables.made)
    row = pd.read_csv(folder / "tables/learned.csv").iloc[0]
    bootstrap = pd.read_csv(folder / "tables/table20_generator_bootstrap.csv")
    assert bootstrap.filter(like="CI").isna().all(axis=None)
    if seeds == 1:
        assert row["Verdict"] == "seed noise not measured"
        return
    # With one task, the interval is a t-test's on the seeds, at the cautious degrees of freedom.
    a, b = (results.log_scores("moirai", x, "CRPS")[:, 0] for x in ("learned-moirai", "mixed11"))
    error = (a.mean() - b.mean()) / ttest_ind(a, b, equal_var=False).statistic
    assert np.log1p(row["95% CI high"]) == pytest.approx(a.mean() - b.mean() + 4.302653 * error)


def test_a_missing_proposal_is_named(make_study):
    folder = make_study(FIXED | ADDED, MODELS, CORPORA, TASKS, **DESCRIBED)
    (folder / "search/learned-moirai.json").unlink()
    with pytest.raises(MixpickError, match=r"search/learned-moirai\.json"):
        load_results(folder)
