import hashlib
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixpick
from mixpick.errors import MixpickError
from mixpick.generators.mixture import deal
from mixpick.generators.registry import GENERATORS, PRESETS, named_mixtures, papers_generators
from mixpick.generators.sampling import open_sampler
from mixpick.weights import apportion

NAMES = st.sampled_from([*GENERATORS, "mixed11"])
WEIGHTS = st.dictionaries(NAMES, st.floats(1e-3, 1e3), min_size=1)


@given(NAMES | WEIGHTS, st.integers(16, 130), st.sampled_from([0, 10**17]), st.data())
def test_a_window_does_not_depend_on_count_start_or_threads(name, length, base, data):
    whole = mixpick.generate(name, 40, length=length, start=base, threads=1)
    first = data.draw(st.integers(0, 39))
    count, threads = data.draw(st.integers(1, 40 - first)), data.draw(st.integers(1, 4))
    part = mixpick.generate(name, count, length=length, start=base + first, threads=threads)
    assert part.tobytes() == whole[first : first + count].tobytes()


def test_singular_kernels_give_finite_windows_that_are_equal_on_one_and_four_threads():
    singular = {"kernelsynth": {"bank": {"white": 0, "matern_1_2": 0}, "operator": {"sum": 0}}}
    one, four = (mixpick.generate("kernelsynth", 600, settings=singular, threads=n) for n in (1, 4))
    assert np.isfinite(one).all()
    assert one.tobytes() == four.tobytes()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("length", "count"), [(16, 22_000), (17, 2200), (1000, 550), (16_384, 110)]
)
def test_windows_are_finite_float32_at_any_length(preset, length, count):
    windows = mixpick.generate("mixed11", count, length=length, preset=preset)
    assert (windows.shape, windows.dtype) == ((count, length), np.float32)
    assert np.isfinite(windows).all()


def test_no_window_repeats_across_indices_or_seeds():
    windows = np.concatenate([mixpick.generate("mixed11", 5500, length=64, seed=s) for s in (0, 1)])
    varying = windows[np.ptp(windows, axis=1) > 1e-3]
    assert len({hashlib.sha1(window).digest() for window in varying}) == len(varying) > 10_000


def test_mixed11_holds_the_first_windows_of_each_family_as_a_corpus_does():
    mixed = mixpick.generate("mixed11", 100, length=32)
    counts = apportion(dict.fromkeys(papers_generators(), 1), 100)
    for place, name in enumerate(papers_generators()):
        np.testing.assert_array_equal(
            mixed[place::11], mixpick.generate(name, counts[name], length=32)
        )


def test_mixplus_is_synthetic_and_holds_mixed11_as_a_part():
    shares = open_sampler("mixplus").source.shares
    assert sum(shares.values()) == 1 and shares.keys() <= set(GENERATORS)
    assert shares["ets"] == Fraction(str(named_mixtures()["mixplus"]["mixed11"])) / 11


@given(WEIGHTS, st.integers(1, 3000))
def test_any_weights_fill_every_row_once_and_in_proportion(weights, count):
    shares = open_sampler(weights).source.shares
    dealt = {name: rows for name, _, rows in deal(shares, 0, count)}
    assert sorted(np.concatenate(list(dealt.values()))) == list(range(count))
    for name, share in shares.items():
        assert abs(len(dealt.get(name, ())) - count * share) < len(shares)


def test_the_order_and_scale_of_weights_do_not_matter():
    first = mixpick.generate({"ets": 0.1, "sde": 0.3, "tsi": 0}, 20, length=16)
    np.testing.assert_array_equal(first, mixpick.generate({"sde": 3, "ets": 1}, 20, length=16))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "arma"}, "nearest valid one is 'arima'"),
        ({"name": ["ets"]}, "a mapping of weights"),
        ({"name": {}}, "at least one weight"),
        ({"name": {"ets": -1}}, "weight of ets"),
        ({"name": {"ets": float("nan")}}, "weight of ets"),
        ({"name": {"ets": "much"}}, "weight of ets"),
        ({"count": 0}, "count must be from 1"),
        ({"count": 2.5}, "count must be a whole number"),
        ({"count": 10**17}, "do not fit in memory"),
        ({"length": 15}, "length must be from 16 to 16,384"),
        ({"length": 16_385}, "length must be from 16 to 16,384"),
        ({"seed": -1}, "seed must be from 0"),
        ({"start": -1}, "start must be from 0"),
        ({"threads": 0}, "threads must be from 1"),
        ({"preset": "release"}, "nearest valid one is 'released'"),
        ({"settings": [1]}, "settings must map"),
        ({"settings": {"etz": {}}}, "nearest valid one is 'ets'"),
        ({"settings": {"ets": 1}}, "expected a mapping"),
        ({"settings": {"sde": {"teta": 1}}}, "sde: unknown key 'teta'"),
    ],
)
def test_bad_arguments_are_refused_by_name(arguments, message):
    with pytest.raises(MixpickError, match=message):
        mixpick.generate(**{"name": "ets", "count": 1} | arguments)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_diverging_range_is_an_error_that_names_the_window(threads):
    wild = {"chaotic": {"system": {"mackey_glass": 0}, "lorenz_step": 0.1, "lorenz_rho": 1000}}
    with pytest.raises(MixpickError, match="window 5 of chaotic is not finite"):
        mixpick.generate("chaotic", 20, start=5, settings=wild, threads=threads)
