"""KernelSynth and fBm against covariance matrices written out from the textbook formulas."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import linalg, special

from mixpick.generators import gaussian_process as gp
from mixpick.generators.circulant import circulant_sample
from mixpick.generators.closed_forms import PERIODIC_NORMALS, matern_sample, periodic_sample
from mixpick.generators.kernel_bank import PERIODS
from mixpick.generators.kernelsynth import Ranges
from mixpick.generators.toeplitz import toeplitz_sample

KINDS = list(Ranges().bank)
MATERN = {"matern_1_2": 0.5, "matern_3_2": 1.5, "matern_5_2": 2.5}
BANK = [
    *(("periodic", period) for period in PERIODS),
    *(("dot_product", offset) for offset in (0, 1, 100)),
    *((kind, scale) for kind in ("rbf", "rational_quadratic", *MATERN) for scale in (0.1, 1, 10)),
    ("white", 0.1),
    ("constant", 1),
]


def matrix(kind, parameter, length):
    x = np.linspace(0, 1, length)
    d = abs(x[:, None] - x)
    if kind in MATERN:
        nu = MATERN[kind]
        r = np.sqrt(2 * nu) * np.maximum(d, 1e-30) / parameter
        return 2 ** (1 - nu) / special.gamma(nu) * r**nu * special.kv(nu, r)
    return {
        "periodic": lambda: np.exp(-2 * np.sin(np.pi * d * length / parameter) ** 2),
        "dot_product": lambda: parameter + np.outer(x, x),
        "rbf": lambda: np.exp(-(d**2) / (2 * parameter**2)),
        "rational_quadratic": lambda: (1 + d**2 / (2 * parameter)) ** -parameter,
        "white": lambda: parameter * np.eye(length),
        "constant": lambda: np.ones_like(d),
    }[kind]()


def covariance_of(linear_map, inputs):
    """The exact covariance of a linear map of that many standard normals."""
    columns = np.array([linear_map(unit) for unit in np.eye(inputs)])
    return columns.T @ columns


def assert_sample_covariance(windows, expected):
    """Every entry lies within five of its own standard errors."""
    found = windows.T @ windows / len(windows)
    squares = (windows**2).T @ windows**2 / len(windows)
    assert (abs(found - expected) <= 5 * np.sqrt((squares - found**2) / len(windows))).all()


def test_the_default_bank_is_the_papers_41_entries():
    assert len(BANK) == 41
    assert Ranges().bank == {kind: [entry[0] for entry in BANK].count(kind) for kind in KINDS}


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(BANK), st.booleans()), min_size=1, max_size=5))
@example([(("dot_product", 1), False), (("rbf", 0.1), False), (("dot_product", 0), True)])
@example([(("periodic", 7), False), (("matern_5_2", 1), True), (("matern_3_2", 0.1), False)])
@example([(("white", 0.1), False), (("rational_quadratic", 1), True), (("white", 0.1), False)])
def test_a_composition_has_exactly_its_kernels_covariance(steps):
    length = 16
    entries, products = [entry for entry, _ in steps], [False, *(flag for _, flag in steps[1:])]
    expected = np.zeros((length, length))
    for entry, product in zip(entries, products, strict=True):
        expected = (np.multiply if product else np.add)(expected, matrix(*entry, length))
    kinds = [KINDS.index(kind) for kind, _ in entries]
    operators = [gp.PRODUCT if product else gp.SUM for product in products]
    used = 0

    def sample(z):
        nonlocal used
        used = 0

        def next_normals(_, count, std):
            nonlocal used
            used += count
            return std * z[used - count : used]

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(gp, "normals", next_normals)
            return gp.sample_composition(None, kinds, [p for _, p in entries], operators, length)

    sample(np.zeros(1000))
    np.testing.assert_allclose(
        covariance_of(sample, used), expected, atol=1e-10 * expected.max(), rtol=0
    )


def test_singular_kernels_are_factored_to_within_the_jitter_at_full_length(compile_function):
    sample = compile_function(toeplitz_sample)
    for entry in [("periodic", 4), ("periodic", 730), ("rbf", 10), ("rational_quadratic", 0.1)]:
        expected = matrix(*entry, 1024)
        found = covariance_of(lambda z, row=expected[0]: sample(row, z), 1024)
        np.testing.assert_allclose(found, expected, atol=2e-10, rtol=0)


def test_an_indefinite_kernel_gives_nan_rather_than_a_wrong_sample():
    assert np.isnan(toeplitz_sample(np.array([1, 0.9, 0.0]), np.ones(3))).all()


def test_closed_forms_stay_exact_over_long_windows_and_extreme_scales(compile_function):
    length = 300
    sample = compile_function(matern_sample)
    for order, (kind, nu) in enumerate(MATERN.items()):
        for scale in (1e-4, 0.1, 10, 1e4):
            rate = np.sqrt(2 * nu) / scale / (length - 1)
            found = covariance_of(lambda z, o=order, r=rate: sample(o, r, z), (order + 1) * length)
            np.testing.assert_allclose(found, matrix(kind, scale, length), atol=1e-12, rtol=0)
    angle = 2 * np.pi * length / (length - 1) / 24
    found = covariance_of(lambda z: periodic_sample(angle, length, z), PERIODIC_NORMALS)
    np.testing.assert_allclose(found, matrix("periodic", 24, length), atol=1e-12, rtol=0)


@pytest.mark.parametrize(
    "entries",
    [
        [("periodic", 12), ("dot_product", 1)],
        [("rbf", 0.1), ("white", 0.1), ("matern_3_2", 1)],
        [("rational_quadratic", 0.1), ("constant", 1), ("matern_5_2", 0.1), ("matern_1_2", 0.1)],
    ],
)
def test_kernelsynth_windows_have_the_covariance_of_their_compositions(draw, only, entries):
    keys = {"periodic": "period", "dot_product": "dot_product_offset", "rbf": "rbf_scale"}
    keys |= {"rational_quadratic": "rational_quadratic_alpha"} | dict.fromkeys(
        MATERN, "matern_scale"
    )
    parameters = {keys[kind]: parameter for kind, parameter in entries if kind in keys}
    bank = only("kernelsynth", "bank", *(kind for kind, _ in entries))
    windows = draw("kernelsynth", 30_000, 24, bank=bank, kernels=3, with_mean=0, **parameters)
    # The three kernels are independent, so the mean of a composition is that of their means.
    expected = each = np.mean([matrix(*entry, 24) for entry in entries], axis=0)
    for _ in range(2):
        expected = 0.8 * (expected + each) + 0.2 * expected * each
    assert_sample_covariance(windows, expected)


def test_circulant_embedding_is_exact():
    autocovariance = 0.8 ** np.arange(17)
    found = covariance_of(lambda z: circulant_sample(autocovariance, z), 32)
    np.testing.assert_allclose(found, linalg.toeplitz(autocovariance[:16]), atol=1e-14)


@pytest.mark.parametrize("hurst", [0.1, 0.5, 0.9])
@pytest.mark.parametrize(("time_step", "step"), [("one", 1), ("inverse_length", 1 / 27)])
def test_fbm_has_the_covariance_of_equation_5(draw, hurst, time_step, step):
    options = {"hurst": hurst, "scale": 2, "time_step": time_step}
    t = step * np.arange(1, 28)
    expected = 2 * (
        t[:, None] ** (2 * hurst) + t ** (2 * hurst) - abs(t[:, None] - t) ** (2 * hurst)
    )
    assert_sample_covariance(draw("fbm", 20_000, 27, output={"noise": 0}, **options), expected)
    noise = draw("fbm", 20_000, 27, output={"motion": 0}, **options)
    assert_sample_covariance(noise.cumsum(1), expected)
