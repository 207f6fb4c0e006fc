import numpy as np
import pytest

from mixpick.benchmark.metrics import summarise
from mixpick.benchmark.predictor import Predictor
from mixpick.benchmark.tasks import Task
from mixpick.series.gluonts_folders import write_dataset


@pytest.fixture(scope="session")
def gift_eval(reference_data):
    return reference_data("MIXPICK_TEST_GIFT_EVAL")


@pytest.fixture(scope="session")
def make_task():
    def make(horizon=4, season=1, competition=False):
        return Task("toy/H/short", "toy", "H", "short", "Sales", horizon, season, competition)

    return make


@pytest.fixture(scope="session")
def replay():
    """A predictor that gives the samples it was made with, of shape (windows, samples, horizon)."""

    def make(samples):
        def forecast(windows):
            return (summarise(samples[chunk]) for chunk in windows.chunks())

        return Predictor("replay", forecast, {}, "replay")

    return make


@pytest.fixture
def toy_benchmark(tmp_path):
    """Random walks under the names of three data sets of GIFT-Eval."""
    random = np.random.default_rng(0)
    for folder, freq in {"covid_deaths": "D", "hospital": "M", "us_births/W": "W-TUE"}.items():
        walks = 50 + random.normal(size=(3, 200)).cumsum(axis=1)
        write_dataset(tmp_path / "toy" / folder, freq, dict(zip("abc", walks, strict=True)))
    return tmp_path / "toy"
