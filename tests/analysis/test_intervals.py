"""The interval over data sets and seeds. Run with `-s` to see the coverage of both intervals."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests

from mixpick.analysis.bootstrap import paired_bootstrap
from mixpick.analysis.intervals import DataSets, holm, interval

# Tasks in each data set.
BENCHMARKS = {
    "GIFT-Eval": [1] * 11 + [2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 6, 7, 7, 8, 8, 8, 8],
    "small": [3, 3, 3, 3] + [1] * 8,
}
TRIALS, BOOTSTRAP_TRIALS = 4000, 500


def groups_of(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def equally_good_corpora(random, groups, seeds, seed_noise):
    """Log scores of shape (trials, seeds, tasks) for each entry of `seed_noise`.

    A corpus suits some data sets and tasks more than others, on every seed. Each run adds its own
    luck on each data set and task, and `seed_noise` on all tasks at once.
    """

    def by_dataset_and_task(runs, dataset, task):
        shared = random.normal(0, dataset, (TRIALS, runs, groups.max() + 1))[:, :, groups]
        return shared + random.normal(0, task, shared.shape)

    return [
        by_dataset_and_task(1, 0.07, 0.04)
        + by_dataset_and_task(seeds, 0.035, 0.035)
        + random.normal(0, noise, (TRIALS, seeds, 1))
        for noise in seed_noise
    ]


def coverage(benchmark, seeds, seed_noise):
    groups = groups_of(BENCHMARKS[benchmark])
    a, b = equally_good_corpora(np.random.default_rng(0), groups, seeds, seed_noise)
    datasets = DataSets(groups)
    ours = [interval(x, y, datasets) for x, y in zip(a, b, strict=True)]
    papers = [paired_bootstrap(d.ravel(), 300) for d in (a - b)[:BOOTSTRAP_TRIALS]]
    ours, papers = (np.mean([x.low <= 0 <= x.high for x in found]) for found in (ours, papers))
    print(f"\n{benchmark}, {seeds} seeds, noise {seed_noise}: {ours:.1%}, the paper's {papers:.1%}")
    return ours, papers


@pytest.mark.parametrize("seeds", [1, 2, 3])
@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_coverage_without_seed_noise(benchmark, seeds):
    ours, papers = coverage(benchmark, seeds, (0, 0))
    assert 0.93 <= ours <= 0.97
    assert papers < 0.9


@pytest.mark.parametrize("noise", [0.02, 0.1])
@pytest.mark.parametrize("seeds", [2, 3])
@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_coverage_with_seed_noise(benchmark, seeds, noise):
    ours, papers = coverage(benchmark, seeds, (noise, noise))
    assert ours >= 0.93
    assert papers < 0.9


@pytest.mark.parametrize(("seeds", "least"), [(3, 0.93), (2, 0.88)])
def test_coverage_when_only_one_corpus_is_noisy(seeds, least):
    """Two seeds fall short of the nominal level here, which the docs and the report say."""
    assert coverage("GIFT-Eval", seeds, (0.12, 0))[0] >= least


def test_the_correction_bounds_false_findings_among_five_equal_corpora():
    groups = groups_of(BENCHMARKS["GIFT-Eval"])
    datasets = DataSets(groups)
    corpora = equally_good_corpora(np.random.default_rng(1), groups, 3, [0.01] * 5)
    pairs = list(zip(*np.triu_indices(5, 1), strict=True))
    p = [
        [interval(corpora[i][trial], corpora[j][trial], datasets).p for i, j in pairs]
        for trial in range(1000)
    ]
    assert np.mean([holm(family).min() < 0.05 for family in p]) <= 0.05
    assert np.mean(np.min(p, axis=1) < 0.05) > 0.1


def test_a_real_difference_is_found():
    groups = groups_of(BENCHMARKS["GIFT-Eval"])
    a, b = equally_good_corpora(np.random.default_rng(2), groups, 3, (0.01, 0.01))
    datasets = DataSets(groups)
    assert np.mean([interval(a[i] - 0.12, b[i], datasets).high < 0 for i in range(500)]) > 0.9


def test_one_seed_and_one_task_for_each_data_set_is_students_paired_test():
    a, b = np.random.default_rng(3).normal(size=(2, 1, 15))
    found, expected = interval(a, b, DataSets(range(15))), stats.ttest_rel(a[0], b[0])
    assert [found.low, found.high] == pytest.approx(np.expm1(expected.confidence_interval()))
    assert found.p == pytest.approx(expected.pvalue)


def test_equal_data_sets_give_statsmodels_clustered_variance():
    groups, values = groups_of([4] * 9), np.random.default_rng(4).normal(size=36)
    fit = sm.OLS(values, np.ones(36)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert DataSets(groups).variance_of_mean(values) == pytest.approx(fit.bse[0] ** 2)
    assert DataSets(groups).freedom == pytest.approx(8)


def test_one_data_set_leaves_the_seeds_alone():
    random, datasets = np.random.default_rng(5), DataSets(["only"] * 3)
    a, b = random.normal(size=(4, 3)), random.normal(size=(6, 3))
    welch = stats.ttest_ind(a.mean(1), b.mean(1), equal_var=False).statistic
    assert interval(a, b, datasets).p == pytest.approx(2 * stats.t.sf(abs(welch), 3))
    assert interval(a[:1], b, datasets) is None


def test_equal_scores_are_no_finding():
    scores = np.zeros((2, 6))
    found = interval(scores, scores, DataSets("aabbcc"))
    assert (found.low, found.high, found.p) == (0, 0, 1)


@pytest.mark.parametrize("count", [1, 4, 28])
def test_holm_equals_statsmodels(count):
    p = (np.random.default_rng(count).random(count) ** 4).round(3)
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_the_bootstrap_does_not_depend_on_how_its_draws_are_split():
    differences = np.random.default_rng(6).normal(0, 0.1, 291)
    draws = np.random.default_rng(42).integers(291, size=(1001, 291))
    expected = np.percentile(np.expm1(differences[draws].mean(axis=1)), [2.5, 97.5])
    found = paired_bootstrap(differences, 1001)
    assert [found.low, found.high] == pytest.approx(expected, abs=1e-15)
