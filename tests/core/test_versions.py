"""A release may change a result only if it raises a version, or users would keep stale ones."""

import numpy as np
import pytest
import record_components
from component_probes import output_of

from mixpick.digests import digest
from mixpick.files import read_json
from mixpick.store.components import RELEASED
from mixpick.study.loading import load_study
from mixpick.study.recipes import Recipes

EXTRAS = {"classical": "statsforecast", "pipelines": "chronos"}
RECORD_AGAIN = "run tools/record_components.py"


def test_the_released_digests_are_those_of_the_code():
    assert read_json(RELEASED) == record_components.digests(), RECORD_AGAIN


@pytest.mark.parametrize(("module", "version"), record_components.versions().items())
def test_a_component_behaves_as_its_version_did(module, version):
    if extra := EXTRAS.get(module.rpartition(".")[2]):
        pytest.importorskip(extra, reason="needs the reference dependency group")
    recorded = read_json(record_components.OUTPUTS).get(module, {})
    assert recorded.get("version") == version, RECORD_AGAIN
    message = f"{module} gives other results: raise its VERSION, and {RECORD_AGAIN}"
    # Processors differ in the last digits of float32.
    np.testing.assert_allclose(output_of(module), recorded["output"], 1e-4, 1e-5, err_msg=message)


def test_the_keys_of_the_papers_study_stay(monkeypatch):
    """If they move, every user pays for its runs again. A new setting needs `Settings.added`."""
    monkeypatch.delenv("GIFT_EVAL", raising=False)
    recipes = Recipes(load_study("paper"))
    runs = [recipes.run(run).key for run in recipes.study.runs]
    scores = [recipes.scores(run, None).key for run in recipes.study.runs]
    assert (digest(runs), digest(scores)) == ("011e74655f74c71b", "1062b1c9457f1b08")
