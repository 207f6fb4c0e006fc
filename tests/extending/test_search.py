from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.tasks import Task, all_tasks, select
from mixpick.benchmark.windows import Windows
from mixpick.corpus.shards import open_shard
from mixpick.errors import MixpickError
from mixpick.generators.registry import papers_generators
from mixpick.search.design import proxy_weights
from mixpick.search.proposal import best_weights, fit
from mixpick.search.validation import validation_benchmark, validation_windows
from mixpick.store.results import Machine
from mixpick.study.loading import load_study
from mixpick.study.recipes import Recipes

EVEN = np.full(11, 1 / 11)


def design(seed, count=48):
    prior = dict(zip(papers_generators(), EVEN, strict=True))
    return np.array([list(proxy_weights(prior, seed, n).values()) for n in range(count)])


def test_without_noise_the_proposal_is_the_true_optimum():
    gains = np.random.default_rng(0).normal(0.1, 0.1, 11)
    found = best_weights(fit(design(0), 1 - np.sqrt(design(0)) @ gains, EVEN))
    best = minimize(lambda logits: -np.sqrt(softmax(logits)) @ gains, np.zeros(11), tol=1e-10)
    np.testing.assert_allclose(found, softmax(best.x), atol=0.001)


@pytest.mark.parametrize("seed", range(5))
def test_two_useful_generators_are_found_under_another_law_and_noise(seed):
    weights = design(seed)
    scores = np.log(1 + np.exp(-6 * weights[:, 2]) + np.exp(-6 * weights[:, 7]))
    fitted = fit(weights, scores + np.random.default_rng(seed).normal(0, 0.05, 48), EVEN)
    assert best_weights(fitted)[[2, 7]].sum() > 0.8
    assert fitted.explained > 0.6


def test_pure_noise_explains_nothing_and_gives_a_broad_mixture():
    fits = [fit(design(n), np.random.default_rng(n).normal(size=48), EVEN) for n in range(30)]
    assert np.median([each.explained for each in fits]) < 0.05
    assert np.median([best_weights(each).max() for each in fits]) < 0.2


def test_a_prior_centres_the_proxies_and_is_what_weak_evidence_gives():
    prior = np.array([0.6, 0.2, 0.1, 0.05, 0.05])
    named = dict(zip("abcde", prior, strict=True))
    weights = np.array([list(proxy_weights(named, 0, n).values()) for n in range(1000)])
    np.testing.assert_allclose(weights.mean(axis=0), prior, atol=0.025)
    rng, few = np.random.default_rng(0), weights[:15]
    scores = -np.sqrt(few) @ np.sqrt(prior) + rng.normal(0, 0.05, (20, 15))
    errors = [
        np.mean([abs(best_weights(fit(few, each, guess)) - prior).sum() for each in scores])
        for guess in (prior, np.full(5, 0.2))
    ]
    assert errors[0] < 0.8 * errors[1]


@pytest.mark.parametrize("copy", ["renamed", "revised"])
def test_the_searchs_real_windows_end_before_the_validation_windows(tmp_path, monkeypatch, copy):
    monkeypatch.chdir(tmp_path)
    days, rng = pd.date_range("2024-01-01", periods=300, name="date"), np.random.default_rng(0)
    tested, other = np.arange(300) + rng.uniform(0, 0.9, (2, 300))  # Each tells its own day.
    pd.DataFrame({"north": tested}, days).to_csv("tested.csv")
    source = {"south": tested} if copy == "renamed" else {"north": other}
    pd.DataFrame(source, days).to_csv("source.csv")
    study = load_study(
        [],
        {
            "windows": 2000,
            "train_models": ["moirai"],
            "real": {"origin": "own", "path": "source.csv"},
            "benchmark": {"origin": "own", "path": "tested.csv", "horizon": 10},
            "augmentations": {"backwards": {"kind": "reverse", "of": "real"}},
            "search": {"over": ["real", "backwards"], "proxies": 6},
        },
    )
    recipes = Recipes(study)

    def last_day(result):
        for need in result.needs:
            last_day(need.result)
        result.make(scratch := Path(mkdtemp(dir=".")), Machine())
        for name, path in result.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                (scratch / name).rename(path)
        shards = [path for path in result.files.values() if path.suffix == ".arrow"]
        return shards and int(np.nanmax(open_shard(shards[0]).blocks[0]))

    needs = {need.result for n in range(6) for need in recipes.search.proxy("moirai", n).needs}
    assert [last_day(x) for x in needs if x.path.suffix == ".arrow"] == [239, 239]
    assert last_day(recipes.shard("backwards", 0, 256)) == 269


def test_validation_ends_before_every_test_window_of_its_data_set():
    """Each value is its own date, in days, so that a leak across terms or frequencies shows."""
    steps = {"15T": 96, "H": 24, "D": 1, "W": 1 / 7}

    def load(task):
        return Windows(task, [np.arange(0, days, 1 / steps[task.freq]) for days in (720, 725)])

    tasks = select(all_tasks("gift-eval"), ["ett1"])
    found = list(validation_windows(Benchmark("gift-eval", tasks, load), most_series=5))
    assert [windows.task for windows in found] == tasks
    for series in range(2):
        first_tested = min(load(t).labels[series * load(t).per_series, 0] for t in tasks)
        for windows in found:
            last_period_ends = windows.series[series][-1] + 1 / steps[windows.task.freq]
            assert first_tested - 20 < last_period_ends <= first_tested + 1e-6


def test_validation_ends_where_each_series_own_test_period_begins():
    task = Task("mine/D/h5", "mine", "D", "h5", "Sales", horizon=5, season=1)
    benchmark = Benchmark.from_series("mine", {task: [np.arange(200), np.arange(20)]})
    (windows,) = validation_windows(benchmark, most_series=9)
    assert [len(values) for values in windows.series] == [180, 15]


def test_the_cut_covers_the_validation_windows_of_a_sample_without_the_shortest_series():
    task = Task("mine/D/h5", "mine", "D", "h5", "Sales", horizon=5, season=1)
    series = [np.arange(length, dtype=float) for length in (60, 400, 400, 400, 400, 400)]
    benchmark = Benchmark("gift-eval", [task], lambda task: Windows(task, series))
    (sampled,) = validation_windows(benchmark, most_series=2)
    assert sampled.cuts[:, 0].tolist() == [350, 350]
    assert validation_benchmark(benchmark).load(task).cuts[:, 0].tolist() == [45, *[350] * 5]


def test_series_too_short_to_validate_are_left_out_and_the_rest_capped():
    (task,) = select(all_tasks("embedded"), ["m3_yearly"])
    series = [np.arange(length, dtype=float) for length in (13, 14, 20, 30)]
    benchmark = Benchmark("embedded", [task], lambda task: Windows(task, series))
    (windows,) = validation_windows(benchmark, most_series=9)
    assert [len(values) for values in windows.series] == [8, 14, 24]
    assert len(next(validation_windows(benchmark, most_series=2)).series) == 2


@pytest.mark.parametrize(
    ("search", "message"),
    [
        ({"over": ["ets", "rael"]}, "search.over: unknown source or corpus 'rael'"),
        ({"prior": {"real": 2}}, "prior: unknown entry of `over` 'real'"),
        ({"model": "scot"}, "search.model: .*nearest valid one is 'scout'"),
        ({"proxies": 5}, "proxies must be at least 22"),
        (
            {"goals": {"e": {"domains": ["Enrgy"]}}},
            "search.goals.e: .*nearest valid one is 'Energy'",
        ),
    ],
)
def test_a_search_that_cannot_work_is_refused(search, message):
    with pytest.raises(MixpickError, match=message):
        load_study([], {"search": search})


def test_leaving_one_out_keeps_the_budget_and_shares_the_rest_evenly():
    study = load_study([], {"leave_one_out": True, "train_on": ["real"], "windows": 1000})
    assert study.corpus_names == (
        "real",
        "mixed11",
        *(f"without-{name}" for name in papers_generators()),
    )
    assert study.counts("without-ets") == {
        name: 100 for name in papers_generators() if name != "ets"
    }
