"""Coverage in feature space, and how a study's report relates it to the scores."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.stats import spearmanr

from mixpick import generate
from mixpick.analysis.benchmark_coverage import benchmark_coverage, rank_correlation
from mixpick.analysis.coverage import distances, windows_of
from mixpick.analysis.features import FEATURES, window_features
from mixpick.analysis.projection import FeatureSpace
from mixpick.analysis.results import Unavailable
from mixpick.analysis.samples import Sources
from mixpick.analysis.study_folder import load_results
from mixpick.files import read_json
from mixpick.generators.registry import papers_generators
from mixpick.report.figures.coverage import finding


def draw(name, length):
    return generate(name, 1000, length=length, threads=1)


@pytest.mark.parametrize("length", [20, 150])
def test_a_generator_covers_95_percent_of_new_windows_of_its_own(length):
    new = [generate(name, 500, length=length, seed=7, threads=1) for name in papers_generators()]
    radii = distances(list(np.concatenate(new)), papers_generators(), draw).reshape(11, 500, 11)
    own = radii[np.arange(11), :, np.arange(11)]
    shares = (own <= 1).sum(axis=1) / np.isfinite(own).sum(axis=1)
    assert shares == pytest.approx(0.95, abs=0.04)  # Three standard errors.
    assert shares.mean() == pytest.approx(0.95, abs=0.012)


def test_distances_are_those_of_a_tree_and_ignore_units():
    names, windows = ("ets", "garch"), generate("arima", 20, length=64).astype(float)

    def features(windows):
        ignored = np.isin(FEATURES, ["mean", "log_deviation"])
        return np.where(ignored, 0, window_features(windows))

    references = [features(draw(name, 64)) for name in names]
    space = FeatureSpace(np.concatenate(references))
    tree = KDTree(space.standardise(references[0]))
    apart, own = (found[:, 1:] for found in tree.query(tree.data, 6))
    spacing = np.clip(apart.mean(1), *np.percentile(apart.mean(1), [25, 75]))
    radius = np.quantile(apart.mean(1) / spacing[own].mean(1), 0.95)
    away, near = tree.query(space.standardise(features(windows)), 5)
    expected = away.mean(1) / spacing[near].mean(1) / radius
    assert distances(list(1e6 * windows - 5e7), names, draw)[:, 0] == pytest.approx(expected)


def test_constants_are_not_judged_and_cover_nothing():
    def with_flat(name, length):
        return np.ones((50, length)) if name == "flat" else draw(name, length)

    radii = distances([np.full(32, 7.0), draw("ets", 32)[0]], ("ets", "flat"), with_flat)
    assert np.isnan(radii[0]).all() and radii[1, 1] == np.inf


def test_windows_avoid_long_gaps_and_fill_short_ones():
    values = np.arange(200.0)
    values[50:100], values[190] = np.nan, np.nan
    newer, older = windows_of(values, 40, most=2)
    assert (newer[0], newer[30], older[0], older[-1]) == (160, 189, 10, 49)
    assert windows_of(values[:15], 40, most=2) == []


@pytest.fixture(scope="module")
def study(make_study):
    waves = {f"wave{number}": (1.2 + number / 10, 1) for number in range(4)}
    corpora = {name: {name: 1} for name in waves}
    return make_study({"walk": (0.8, 1), "noise": (1.1, 1), **waves}, corpora=corpora)


def test_tasks_weigh_equally_and_their_test_periods_are_not_read(study, make_benchmark):
    noise = np.random.default_rng(0).normal(size=(330, 108))
    series = np.concatenate([noise[:300].cumsum(1), noise[300:]])
    series[:, -8:] = 1e9
    sources = Sources(load_results(study), study)
    benchmark = make_benchmark(list(series[:300]), list(series[300:]))
    covered = benchmark_coverage(benchmark, sources, ["walk", "noise", "wave0"])
    assert covered == pytest.approx({"walk": 0.475, "noise": 0.475, "wave0": 0}, abs=0.08)
    with pytest.raises(Unavailable, match="too short"):
        benchmark_coverage(make_benchmark(list(noise[:, :20])), sources, ["walk"])


def test_the_report_says_how_well_coverage_predicts(study, analyse):
    figure = read_json(analyse(study) / "figures/index.json")["figures"][-1]
    assert figure["name"] == "coverage"
    assert figure["caption"].startswith(
        "For moirai, coverage is not shown to predict the score: ρ = −"
    )
    assert "with a 95% interval of [−" in (study / "report.html").read_text(encoding="utf-8")


def correlate(a, b):
    return rank_correlation(dict(enumerate(a)), dict(enumerate(b)))


@pytest.mark.parametrize("count", [5, 11])
def test_the_interval_holds_zero_for_unrelated_scores(count):
    samples = np.random.default_rng(count).normal(size=(600, 2, count)).round(1)
    found = [correlate(*sample) for sample in samples]
    assert found[0].value == pytest.approx(spearmanr(*samples[0]).statistic)
    assert np.mean([each.low <= 0 <= each.high for each in found]) >= 0.935


def test_the_sentence_follows_the_sign():
    order = np.arange(11.0)
    assert "lower error: ρ = −1.00" in finding("m", correlate(order, -order))
    assert "misleads" in finding("m", correlate(order, order))
    assert "predicts nothing" in finding("m", correlate(0 * order, order))
    assert correlate(order, order).low < 0.99
