"""The headline, a study's questions, what carries over, and several studies together."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr, ttest_1samp
from seed_advice import CASES, simulate

import mixpick
from mixpick import MixpickError, load_results
from mixpick.analysis.carry_over import carry_over, full_size_scores
from mixpick.analysis.comparisons import compare
from mixpick.analysis.intervals import DataSets, interval, spread_within
from mixpick.analysis.joining import join
from mixpick.analysis.release import MODELS
from mixpick.analysis.results import Composition, ScoredRun
from mixpick.analysis.seeds import advise
from mixpick.analysis.verdicts import MOST_FOR_ALL_PAIRS, Family, Verdict, contest
from mixpick.report.command import tables_command
from mixpick.report.headline import against_references, of_question

ONE_TASK_EACH = pd.Series({f"set{n}/H/short": "Sales" for n in range(15)})


def with_references(results, **levels):
    random = np.random.default_rng(0)

    def scored(name, level):
        values = np.array(level) * np.exp(random.normal(0, 0.02, (len(results.tasks), 2)))
        return ScoredRun(name, "", 0, pd.DataFrame(values, results.tasks.index, ["CRPS", "MASE"]))

    return replace(results, references={name: scored(name, x) for name, x in levels.items()})


def test_the_headline_is_against_the_best_reference_of_each_metric(make_study):
    results = load_results(make_study({"walk": (0.66, 3), "wave": (0.8, 3)}))

    def title(**levels):
        return against_references(compare(with_references(results, **levels)).standing).title

    assert title() == "moirai trained on walk beats the best reference, seasonal naive."
    assert "does not beat the best reference, a" in title(a=0.658)
    assert title(a=0.9, b=0.5) == "moirai trained on walk loses to the best reference, b."
    assert title(a=(0.7, 0.9), b=(0.9, 0.5)).endswith(
        "reference, a, on CRPS. On MASE it loses to b."
    )


def test_the_winner_may_have_one_seed(make_study):
    results = load_results(make_study({"wave": (0.6, 1), "mix": (0.8, 3), "real": (0.9, 3)}))
    title = against_references(compare(with_references(results, a=0.7)).standing).title
    assert title == "moirai trained on wave beats the best reference, a."


def test_one_run_against_a_reference_gets_students_interval(make_study):
    results = load_results(make_study({"walk": (0.7, 1), "wave": (0.8, 1)}, tasks=ONE_TASK_EACH))
    results = with_references(results, rival=0.72)
    logs = results.log_scores("moirai", "walk", "CRPS")[0] - results.reference_logs("rival", "CRPS")
    expected, standing = ttest_1samp(logs, 0), compare(results).standing
    found, back = standing.against_best["CRPS"], standing.gaps["moirai"]["rival"].interval
    bounds = np.array(expected.confidence_interval())
    assert (found.interval.low, found.interval.high) == pytest.approx(np.expm1(bounds))
    assert (back.high, back.low) == pytest.approx(np.expm1(-bounds))
    assert found.adjusted_p == pytest.approx(2 * expected.pvalue)


@pytest.mark.parametrize(("series", "windows"), [(1, 10), (30, 1), (20, 4), (3, 20)])
def test_the_interval_within_one_task_covers_no_difference(series, windows):
    """Series differ in size, and a bad week for one model is bad on all of them."""
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        sizes = random.lognormal(0, 1, (series, 1))
        weeks = random.normal(0, 0.2 * (windows > 1), (2, 1, windows))
        errors = sizes * np.exp(weeks + random.normal(0, 0.3, (2, series, windows)))
        totals = errors.sum(axis=(1, 2), keepdims=True)
        within = spread_within(*([each] for each in errors / totals))
        covered += interval(*np.log(totals), DataSets("a"), within).p > 0.05
    assert 0.92 < covered / 400 < 1


def test_a_question_is_corrected_only_for_the_questions(make_study, analyse):
    levels = dict.fromkeys(("walk", "noise", "real", "half", "most", "mix"), (0.8, 3))
    asked = [["moirai", "wave", "walk"], ["moirai", "noise", "walk"]]
    folder = make_study(levels | {"wave": (0.785, 3)}, questions=asked)
    results = load_results(folder)
    first, second = (each.by_metric["CRPS"] for each in compare(results).questions)
    assert first.adjusted_p == pytest.approx(2 * first.interval.p)
    assert (first.verdict, second.verdict) == (Verdict.BETTER, Verdict.TIED)
    page = (analyse(folder) / "report.html").read_text(encoding="utf-8")
    assert page.index("For moirai, wave is better than walk.") < page.index("the best reference")
    assert len(pd.read_csv(folder / "tables/questions.csv")) == 4


def test_a_corpus_in_a_question_is_trained_on_with_the_studys_seeds():
    asked = {"questions": [{"corpus": "ets", "against": "mixplus", "model": "moirai"}]}
    study = mixpick.load_study("paper", asked | {"train_on": ["sde"]})
    assert [run.seed for run in study.runs if run.corpus == "ets"] == [42, 43, 44]
    assert (study.corpora_of("chronos"), study.seeds_of("moirai", "sde")) == (("sde",), (42,))
    with pytest.raises(MixpickError, match="questions: unknown corpus 'mixed12'"):
        mixpick.load_study("paper", {"questions": [{"corpus": "mixed12", "against": "ets"}]})


@pytest.mark.parametrize("case", CASES[:6:2])
def test_the_advised_seeds_settle_most_true_effects(case):
    assert 0.75 <= simulate(case, trials=600, seed=7)[0] <= 0.9


def test_more_seeds_cannot_settle_what_the_data_sets_disagree_on(make_study):
    random = np.random.default_rng(0)
    a, b = random.normal(0, 0.001, (2, 3, 20))
    a += np.linspace(-0.2, 0.22, 20)
    advice = advise(a, b, DataSets(map(str, range(20))))
    margin = np.ptp(ttest_1samp(np.linspace(-0.2, 0.22, 20), 0).confidence_interval()) / 2
    assert (advice.seeds, advice.least_gap) == (None, pytest.approx(np.expm1(margin), rel=0.01))
    results = load_results(
        make_study({"walk": (0.8, 3), "wave": (0.8, 3)}, questions=[["moirai", "walk", "wave"]])
    )
    (answered,) = compare(results).questions
    assert "More seeds cannot" in of_question(replace(answered, advice=advice)).sentences[-1]


def test_the_full_size_scores_are_the_authors_and_carry_over_to_themselves(paper_study, published):
    results = load_results(paper_study)
    for kind in MODELS:
        theirs = [results.score(kind, name) for name in full_size_scores().index]
        np.testing.assert_allclose(full_size_scores()[kind], theirs, atol=5e-5)
    found = {(each.model, each.full_size): each for each in carry_over(results)}
    same, other = found["moirai", "Moirai-Small"], found["moirai", "Chronos-T5-Mini"]
    assert (same.correlation.value, same.same_order.value) == pytest.approx((1, 1))
    assert other.correlation.value == pytest.approx(spearmanr(full_size_scores()).statistic)
    assert other.correlation.low < other.correlation.value < other.correlation.high
    scores = list(other.scores.values())
    clear = [a[0] < b[0] for a in scores for b in scores if b[1] / a[1] > 1.05]
    assert (other.pairs, other.same_order.value) == (len(clear), pytest.approx(np.mean(clear)))


def test_what_was_measured_replaces_the_banner(make_study, analyse):
    scores = full_size_scores()["moirai"].drop("mixed11")[:7]
    levels, corpora = {x: (y, 1) for x, y in scores.items()}, {x: {x: 1} for x in scores.index}
    folder = analyse(make_study(levels, corpora=corpora, noise=0.001, small_scale=True))
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "Its moirai has a rank correlation of 1.00 with Moirai-Small, and puts 100%" in page
    assert "may not carry over" not in page + (folder / "tables/all.md").read_text()
    assert (folder / "figures/carry_over.pdf").exists()
    assert pd.read_csv(folder / "tables/carry_over.csv")["Corpora"].tolist() == [7, 7]


def test_the_effect_is_drawn_against_the_compute_of_each_size(make_study, analyse):
    sizes = {
        "big": {"walk": (0.6, 2), "real": (0.8, 2)},
        "small": {"walk": (0.9, 2), "real": (0.9, 2)},
    }
    folder = make_study({}, sizes, kinds=dict.fromkeys(sizes, "moirai"))
    for path in folder.glob("runs/*/*/*/training.json"):
        width = 128 if "big" in path.parts else 64
        settings = {"network": {"width": width}, "training": {"steps": 30, "warmup_steps": 0}}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"settings": settings}))
    (scaling,) = compare(load_results(analyse(folder))).scalings
    small, big = scaling.sizes
    assert (small.model, big.operations / small.operations) == ("small", 4)
    assert [x.comparison.change for x in (small, big)] == pytest.approx([0, -0.25], abs=0.02)
    assert (folder / "figures/compute.png").exists()


def test_many_corpora_cost_a_test_each_and_are_corrected_for_every_pair(make_study):
    results = load_results(make_study({"walk": (0.8, 5)}))
    names, random = [f"c{n}" for n in range(MOST_FOR_ALL_PAIRS + 6)], np.random.default_rng(0)
    runs = [
        replace(
            run,
            corpus=name,
            scores=run.scores * random.lognormal(n / 100, 0.02, (len(run.scores), 2)),
        )
        for n, name in enumerate(names)
        for run in results.runs
    ]
    results = replace(results, runs=runs, corpora=dict.fromkeys(names, Composition({"a": 1})))
    found = contest(results, "moirai", "CRPS")
    assert (len(found.tested), found.corrected_for) == (29, 435)
    exact = Family(results, "moirai", [(a, b) for a in names for b in names if a < b])
    assert all(x.adjusted_p >= exact.compare(x.a, x.b).adjusted_p for x in found.tested)
    assert found.between("c29", found.best).verdict is Verdict.WORSE


def test_studies_share_tables_and_keep_apart_what_only_shares_a_name(make_study, tmp_path):
    def keyed(**keys):
        shards = {f"shards/{name}/00000.arrow": key for name, key in keys.items()}
        return {"keys": shards, "edited": {}, "harmless": [], "unverified": {}}

    one = make_study({"walk": (0.8, 2), "wave": (0.9, 2)}, provenance=keyed(walk="a", wave="b"))
    levels = {"walk": (0.8, 3), "wave": (0.5, 2), "noise": (0.7, 2)}
    two = make_study(levels, provenance=keyed(walk="a", wave="edited", noise="c"))
    joined = join([load_results(one), load_results(two)])
    assert joined.ranked("moirai") == [f"wave ({two.name})", "noise", "walk", "wave"]
    assert [run.seed for run in joined.runs_of("moirai", "walk")] == [42, 43, 44]
    assert "from 9 runs" in tables_command([one, two], tmp_path, replicates=100)

    def real(key):
        provenance = keyed() | {"keys": {"real/audit.json": key}}
        return replace(load_results(make_study({"real": (1, 1)}, provenance=provenance)), name="a")

    assert join([real("x"), real("x"), real("y")]).trained("moirai") == ["real", "real (a)"]
    for path in two.glob("runs/*/*/*/training.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"steps": 60}))
    assert join([load_results(one), load_results(two)]).models == ["moirai", f"moirai ({two.name})"]
    with pytest.raises(MixpickError, match="cannot share tables: only one is scored on"):
        join([load_results(one), load_results(make_study(levels, tasks=ONE_TASK_EACH))])
    with pytest.raises(MixpickError, match="their data differ"):
        join([load_results(one), replace(load_results(two), unit=2 * load_results(two).unit)])
