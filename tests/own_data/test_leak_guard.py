"""A source ends before the test period in whatever disguise it holds it, and not otherwise."""

import numpy as np
import pandas as pd
import pytest

from mixpick import Benchmark, Task, read_series
from mixpick.benchmark.held_out import find_cut
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.corpus.real.embedded import all_series
from mixpick.corpus.real.pools import catalogue
from mixpick.series.reading import OwnData

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TASK = Task("mine/D/h10", "mine", "D", "h10", "Sales", horizon=10, season=1)
STEPS, CUT = np.arange(300), 270
KINDS = {
    "walk": lambda random: 500 + 15 * random.normal(size=300).cumsum(),
    "weekly": lambda random: 500 + 60 * np.sin(STEPS * np.pi / 3.5) + 10 * random.normal(size=300),
    "counts": lambda random: random.poisson(20, 300).astype(float),
    "intermittent": lambda random: (random.random(300) < 0.4) * random.integers(1, 9, 300) * 1.0,
}


def blank(values):
    return pd.Series(values).mask(STEPS % 9 == 4)


def scattered(values):
    return pd.Series(values).mask(np.random.default_rng(0).random(300) < 0.15)


DISGUISES = {
    "rounded": np.round,
    "other units": lambda x: np.round(x * 1.8 + 32, 1),
    "a high level": lambda x: x + 5e9,
    "gaps": blank,
    "scattered gaps": scattered,
    "gaps filled forward": lambda x: scattered(x).ffill(),
    "gaps interpolated": lambda x: scattered(x).interpolate(),
    "gaps filled with zero": lambda x: scattered(x).fillna(0),
    "gaps filled with the mean": lambda x: blank(x).fillna(x.mean()),
    "zeros left blank": lambda x: np.where(x == 0, np.nan, x),
    "several at once": lambda x: np.round(blank(x).ffill() * 2.2, 1),
}


def cut_of(source, tested):
    series = {str(number): np.asarray(values, float) for number, values in enumerate(source)}
    tested = [np.asarray(values, float) for values in tested]
    kept = find_cut(OwnData("", series), Benchmark.from_series("mine", {TASK: tested}))
    return [kept.get(name) for name in series]


def draw(kind, count, seed=0):
    random = np.random.default_rng(seed)
    return [KINDS[kind](random) for _ in range(count)]


def last_value_before_the_cut(values):
    return pd.Series(values)[:CUT].last_valid_index() + 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_copy_is_cut_whichever_side_is_disguised(kind, disguise):
    plain = draw(kind, 6)
    changed = [DISGUISES[disguise](values) for values in plain]
    for source, tested in ((changed, plain), (plain, changed)):
        expected = [last_value_before_the_cut(values) for values in source[:3]]
        assert cut_of(source, tested[:3]) == [*expected, None, None, None]


@pytest.mark.parametrize("kind", ["walk", "weekly", "counts"])
@pytest.mark.parametrize("stride", [2, 3])
def test_a_copy_with_regular_gaps_is_cut(kind, stride):
    plain = draw(kind, 6)
    gappy = [np.where(STEPS % stride == 1, np.nan, values) for values in plain]
    for source, tested in ((gappy, plain), (plain, gappy)):
        cuts = cut_of(source, tested[:3])
        assert all(CUT - stride < cut <= CUT for cut in cuts[:3]) and cuts[3:] == [None] * 3


def test_a_rounded_copy_is_cut_though_its_start_was_round_already():
    tested = [np.r_[values[:50].round(), values[50:] / 10] for values in draw("walk", 5)]
    assert cut_of(np.round(tested), tested) == [CUT] * 5


def test_a_copy_without_its_rows_of_zero_is_cut():
    tested = draw("intermittent", 5)
    source = [values[values != 0] for values in tested]
    assert cut_of(source, tested) == [np.count_nonzero(values[:CUT]) for values in tested]


@pytest.mark.parametrize("rate", [0.15, 1, 20])
def test_counts_are_found_under_another_name_but_not_by_chance(rate):
    tested, unrelated = np.random.default_rng(0).poisson(rate, (2, 200, 300))
    assert set(cut_of(tested[:, 7:], tested)) == {CUT - 7}
    assert set(cut_of(unrelated, tested)) == {None}


def test_a_series_made_of_many_tested_ones_ends_before_the_first():
    first, *others = draw("walk", 9)
    assert cut_of([np.concatenate([first[250:], *others])], [*others, first]) == [20]


def test_a_series_that_parts_from_a_tested_one_long_before_its_test_is_whole():
    tested, other = draw("walk", 2)
    assert cut_of([np.r_[tested[:60], other[60:]]], [tested]) == [None]


def test_a_series_that_hardly_changes_is_cut_only_in_the_company_of_copies():
    rare, ours, theirs = 1.0 * (STEPS == 280), draw("walk", 3), draw("walk", 3, seed=1)
    assert cut_of([rare, *ours], [rare, *ours]) == [CUT] * 4
    assert cut_of([rare, *ours], [rare, *theirs]) == [None] * 4


def test_names_match_in_any_case_and_the_season_moves_no_cut(tmp_path, long_table):
    tested, revised = draw("weekly", 2)
    long_table({"north_1": tested}).to_csv(tmp_path / "tested.csv", index=False)
    long_table({"North 1": revised, "n": revised}).to_csv(tmp_path / "source.csv", index=False)
    for season in (None, 1, 30):
        benchmark = Benchmark.open(tmp_path / "tested.csv", horizon=10, season=season)
        assert find_cut(read_series(tmp_path / "source.csv"), benchmark) == {"North 1": CUT}


@pytest.mark.parametrize("name", ["same_names", "title_case", "exact_values_gaps"])
def test_all_three_series_of_the_leaking_files_end_before_the_test_period(reference_data, name):
    folder = reference_data("MIXPICK_TEST_INPUTS") / "leak"
    table = pd.read_csv(folder / f"source_{name}.csv", index_col="date")
    history = len(table) - 14 * -(-len(table) // 140)
    expected = table[:history].reset_index(drop=True).apply(pd.Series.last_valid_index) + 1
    benchmark = Benchmark.open(folder / "bench.csv", horizon=14)
    assert find_cut(read_series(folder / f"source_{name}.csv"), benchmark) == expected.to_dict()


@pytest.mark.slow
def test_the_embedded_data_share_only_the_births_with_gift_eval(reference_data):
    both = (BenchmarkSettings(origin=x, terms=["short"]) for x in ("embedded", "embedded-wide"))
    narrow, wide = (settings.kind.open(settings) for settings in both)
    assert not find_cut(OwnData("", all_series(catalogue("embedded"))), wide)
    assert [x.folder for x in narrow.tasks if x not in wide.tasks] == [f"births/{x}" for x in "DWM"]
    source = all_series(catalogue("embedded")) | {
        f"{task.folder} {number}": values
        for embedded in (narrow, wide)
        for task in embedded.tasks
        for number, values in enumerate(embedded.load(task).series)
    }
    sample = Benchmark.open(reference_data("MIXPICK_TEST_GIFT_EVAL"))
    assert list(find_cut(OwnData("", source), sample)) == [f"births/{x} 0" for x in "DMW"]


@pytest.mark.parametrize("name", ["car_parts", "covid_deaths", "hospital"])
def test_half_of_a_data_set_of_counts_is_no_copy_of_the_other(reference_data, name):
    sample = Benchmark.open(reference_data("MIXPICK_TEST_GIFT_EVAL"), tasks=[name])
    series = sample.load(sample.tasks[0]).series
    assert set(cut_of(series[::2], series[1::2])) == {None}
