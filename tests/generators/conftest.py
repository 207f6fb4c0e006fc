import numba
import pytest

import mixpick
from mixpick.generators.compiler import register_marked
from mixpick.generators.registry import load_family


@pytest.fixture(scope="session")
def compile_function():
    """Compile one of the functions that kernels call, so that a test can call it too."""

    def compile_(function):
        register_marked()
        return numba.njit(error_model="numpy")(function)

    return compile_


@pytest.fixture(scope="session")
def draw():
    """Float64 windows of one family, with its settings as keywords."""

    def draw_(name, count, length, **settings):
        return mixpick.generate(name, count, length=length, settings={name: settings}).astype(float)

    return draw_


@pytest.fixture(scope="session")
def only():
    """The weights that leave a family's key with just the given variants."""

    def only_(name, key, *variants):
        ranges = load_family(name).Ranges
        assert set(variants) <= ranges.model_fields[key].default.keys()
        return {each: float(each in variants) for each in ranges.model_fields[key].default}

    return only_
