"""Studies with several benchmarks, and models with their own corpora, lengths and seeds."""

import numpy as np
import pandas as pd
import pytest

from mixpick.analysis.comparisons import compare
from mixpick.analysis.samples import Sources
from mixpick.analysis.study_folder import load_results, write_scores
from mixpick.errors import MixpickError
from mixpick.files import read_json
from mixpick.report.answers import answer

PARTS = ("walk", "wave", "noise")
LEFT_OUT = {part: f"without-{part}" for part in PARTS}
CORPORA = {
    "mixed11": dict.fromkeys(PARTS, 1),
    **{name: {x: 1 for x in PARTS if x != part} for part, name in LEFT_OUT.items()},
}
MODELS = {
    "chronos": {"walk": (1.1, 1)},
    "moirai-large": {"mixed11": (1, 2), "without-walk": (1.2, 2), "real": (0.9, 2)},
    "moirai": {"walk": (1.3, 1), "wave": (1.2, 1), "mixed11": (1, 3), "half": (0.8, 3)},
    "tiny": {"mixed11": (1, 2), "walk": (2, 2), **dict.fromkeys(LEFT_OUT.values(), (1.1, 2))},
}
KINDS = {"chronos": "chronos", "moirai-large": "moirai", "moirai": "moirai", "tiny": "scout"}
LENGTHS = {"chronos": 64, "moirai-large": 256, "moirai": 256, "tiny": 64}
SHOPS = pd.Series({f"shop{number}/D/short": "Sales" for number in range(3)})


@pytest.fixture(scope="module")
def study(make_study, analyse):
    return analyse(make_study({}, MODELS, CORPORA, kinds=KINDS, lengths=LENGTHS, left_out=LEFT_OUT))


def table(study, name):
    return pd.read_csv(study / f"tables/{name}.csv")


def test_scout_comes_first_and_the_papers_models_keep_their_tables(study):
    assert load_results(study).models == ["tiny", "moirai-large", "moirai", "chronos"]
    assert [x for x in read_json(study / "tables/index.json")["tables"] if "domains" in x] == [
        "table22_domains_moirai",
        "table23_domains_chronos",
        "table24_domains_tiny",
        "table25_domains_moirai_large",
    ]


def test_each_model_is_ranked_on_its_own_corpora_and_seeds(study):
    ranking = table(study, "ranking").dropna(subset="Seeds")
    for model, levels in MODELS.items():
        own = ranking[ranking["Model"] == model].set_index("Corpus")
        assert own["Seeds"].to_dict() == {name: seeds for name, (_, seeds) in levels.items()}
        planted = {name: level for name, (level, _) in levels.items()}
        assert own["CRPS"].to_dict() == pytest.approx(planted, rel=0.02)
    results = load_results(study)
    assert answer(results, compare(results), "chronos").standing == "The only corpus of this model"


def test_only_the_parts_that_a_model_left_out_are_weighed(study):
    rows = table(study, "leave_one_out").query("Metric == 'CRPS' and `Left out` != 'nothing'")
    assert rows.groupby("Model")["Left out"].agg(set).to_dict() == {
        "tiny": set(PARTS),
        "moirai-large": {"walk"},
    }
    figures = {x["name"]: x for x in read_json(study / "figures/index.json")["figures"]}
    assert len(figures["leave_one_out"]["panels"]) == 2
    assert "rank_shift" not in figures  # No two models share three corpora.


def test_no_run_needs_the_studys_own_length(study):
    assert not (study / "corpora").exists()
    lengths = table(study, "table19_training").set_index("Setting").loc["Window length"]
    assert lengths.astype(int).to_dict() == LENGTHS
    audit = (study / "tables/table17_real_audit.md").read_text(encoding="utf-8")
    assert "at the window length of moirai-large and moirai." in audit


@pytest.mark.parametrize(("corpus", "length"), [("walk", 128), ("real", 64)])
def test_sources_are_sampled_at_one_length(make_study, corpus, length):
    models = {"moirai": {"mix": (1, 1)}, "chronos": {corpus: (1, 1)}}
    folder = make_study({}, models, lengths={"chronos": 64})
    sources = Sources(load_results(folder), folder)
    assert set(sources.names) == {*PARTS, corpus}
    assert {sources.sample(name, 5).shape for name in sources.names} == {(5, length)}


def test_a_further_benchmark_has_its_own_scores(make_study, tmp_path):
    folder = make_study({"walk": (1.2, 2)}, noise=0, further={"shops": (SHOPS, {"walk": 0.5})})
    assert load_results(folder).score("moirai", "walk") == pytest.approx(1.2)
    write_scores(folder, tmp_path / "scores.csv", "shops")
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert set(scores["task"]) == set(SHOPS.index)
    assert np.allclose(scores["crps"], 0.5)
    with pytest.raises(MixpickError, match=r"unknown benchmark 'shop'.*'shops'"):
        load_results(folder, "shop")
    (folder / "benchmarks/shops/runs/moirai/walk/seed43/all_results.csv").unlink()
    with pytest.raises(MixpickError, match=r"1 run missing.*benchmarks/shops"):
        load_results(folder, "shops")


def test_a_goal_that_a_further_benchmark_lacks_is_left_out(make_study):
    goals = {"power": {"domains": ["Energy"], "terms": None}}
    folder = make_study(
        {"mixed11": (1, 2), "power-moirai": (0.9, 2)},
        corpora=CORPORA | {"power-moirai": {"wave": 1}},
        further={"shops": (SHOPS, {"mixed11": 1, "power-moirai": 2})},
        learned={"power-moirai": "moirai"},
        settings={"search": {"over": PARTS, "goals": goals}},
    )
    assert [x.on_goal for x in compare(load_results(folder)).learned] == [False, True]
    assert [x.on_goal for x in compare(load_results(folder, "shops")).learned] == [False]
