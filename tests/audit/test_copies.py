"""Planted copies are found, and series that are merely alike are not."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixpick import generate
from mixpick.corpus import copies
from mixpick.corpus.copies import find_copies

KINDS = {
    "walk": lambda random, n: 100 + random.normal(size=n).cumsum(),
    "counts": lambda random, n: random.poisson(2, n),
    "binary": lambda random, n: random.random(n) < 0.5,
    "sparse": lambda random, n: random.poisson(0.15, n),
    "smooth": lambda random, n: 1e4 + (10 + random.normal(0, 0.1, n).cumsum()).cumsum(),
}


def single(series):
    return [np.asarray(values, np.float32) for values in series]


def walks(count, length, seed=0):
    return single(np.random.default_rng(seed).normal(size=(count, length)).cumsum(1))


@pytest.mark.parametrize("kind", KINDS)
def test_scaled_parts_are_found_among_many_and_nothing_else(kind):
    random = np.random.default_rng(1)
    series = single(KINDS[kind](random, 400) for _ in range(1000))
    parts = single(11 - 3.7 * values[50:350].astype(float) for values in series[-30:])
    for found, first in ((find_copies(series + parts), 1000), (find_copies(parts, series), 0)):
        pairs = sorted((copy.series - first, copy.other - 970, copy.shift) for copy in found)
        assert pairs == [(number, number, 50) for number in range(30)]
        assert [copy.scale for copy in found] == pytest.approx([-3.7] * 30, rel=1e-4)
        assert [copy.offset for copy in found] == pytest.approx([11] * 30, abs=0.1)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 170), st.integers(0, 70), st.integers(20, 30), st.integers(0, 1000))
def test_a_short_run_is_found_wherever_it_lies(theirs, ours, size, seed):
    other, series = walks(1, 200, seed)[0], walks(1, 100, seed + 1)[0]
    series[ours : ours + size] = other[theirs : theirs + size]
    (copy,) = find_copies([series], [other])
    assert (copy.shift, copy.scale, copy.offset) == (theirs - ours, pytest.approx(1), 0)
    # A neighbouring change may agree by chance.
    assert copy.runs[0].start <= ours and size <= copy.points <= size + 2


def test_gaps_revisions_and_rounding_do_not_hide_a_copy():
    (other,) = walks(1, 500)
    series = np.round(other.astype(float) * 1.8 + 32, 3)
    series[100:110], series[300] = np.nan, 0
    (copy,) = find_copies(single([series]), [other])
    assert copy.runs == [range(300), range(301, 500)]
    assert copy.points_from(290) == 209


@pytest.mark.parametrize(
    "shared",
    [np.zeros(300), np.arange(300) * 0.1, np.arange(300) % 7 < 5, np.round(np.arange(300) * 3.3)],
    ids=["flat", "line", "weekdays", "rounded line"],
)
def test_a_dull_stretch_is_no_evidence(shared):
    assert find_copies(single(np.concatenate([x, shared]) for x in walks(20, 50))) == []


@pytest.mark.parametrize("name", ["arima", "ets", "fbm", "garch", "kernelsynth", "sde", "tsi"])
def test_independent_synthetic_series_are_no_copies(name):
    assert find_copies(list(generate(name, 400, length=256, threads=1))) == []


@pytest.mark.parametrize("kept", ["10", "110", "011", "100", "1110", "1100"])
def test_regular_gaps_do_not_hide_a_copy_on_either_side(kept):
    whole, unrelated = walks(20, 300), walks(20, 280, seed=1)
    known = np.resize([digit == "1" for digit in kept], 280)
    gappy = single(np.where(known, 3 * x[-280:] + 5, np.nan) for x in whole[:5] + unrelated)
    for ours, theirs, lead in ((gappy, whole, 20), (whole, gappy, -20)):
        found = find_copies(ours, theirs)
        assert sorted((copy.series, copy.other) for copy in found) == [(i, i) for i in range(5)]
        for copy in found:
            assert 0 <= 250 - lead - copy.length_before(250) < len(kept)


def test_tiny_and_empty_series_are_harmless():
    series = single([[1], [np.nan, 2], [np.inf, 1, 2], []])
    assert find_copies(series) == find_copies(series, walks(1, 50)) == []


def test_every_one_of_many_twins_is_found_with_linear_work(monkeypatch):
    compared, compare = [], copies._compare
    monkeypatch.setattr(copies, "_compare", lambda *x: compared.append(1) or compare(*x))
    found = find_copies(walks(1, 60) * 300)
    assert {copy.series for copy in found} == set(range(1, 300))
    assert len(compared) <= copies.MOST_ALIGNMENTS * 300
