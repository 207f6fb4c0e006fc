import numpy as np
import pytest
from scipy import stats

from mixpick.generators.randomness import bits, gammas, new_rng, normals, start_stream


@pytest.fixture(scope="module")
def stream(compile_function):
    start = compile_function(start_stream)

    def stream_(family="ets", seed=42, window=0):
        rng = new_rng(family, seed)
        start(rng, window)
        return rng

    return stream_


def test_bits_equal_numpys_sfc64(stream, compile_function):
    rng, next_bits = stream(), compile_function(bits)
    oracle = np.random.SFC64()
    state = np.array([rng[word] for word in ("a", "b", "c", "counter")], np.uint64)
    oracle.state = oracle.state | {"state": {"state": state}}
    assert [next_bits(rng) for _ in range(100)] == oracle.random_raw(100).tolist()


def test_normals_are_normal_out_to_the_tails(stream, compile_function):
    z = compile_function(normals)(stream(), 10_000_000, 1.0)
    edges = np.array([-np.inf, *np.linspace(-4.5, 4.5, 91), np.inf])
    expected = len(z) * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(z, edges)[0], expected).pvalue > 0.001
    assert abs(np.mean(z[1:] * z[:-1])) < 4 / np.sqrt(len(z))


def test_gammas_follow_their_distribution(stream, compile_function):
    sample = compile_function(gammas)
    for shape in (0.1, 0.5, 1.0, 1.5, 40.0):
        assert stats.kstest(sample(stream(), 50_000, shape), stats.gamma(shape).cdf).pvalue > 0.001


def test_neighbouring_windows_seeds_and_families_have_unrelated_streams(stream, compile_function):
    sample = compile_function(normals)
    z = np.array(
        [
            [[sample(stream(family, seed, i), 4, 1.0) for i in range(3000)] for seed in (42, 43)]
            for family in ("ets", "sde")
        ]
    )
    assert len(np.unique(z)) == z.size
    for axis in range(4):
        products = np.delete(z, 0, axis) * np.delete(z, -1, axis)
        assert abs(products.mean()) < 4 / np.sqrt(products.size)
