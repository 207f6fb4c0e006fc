import runpy

import numpy as np
import pytest

import mixpick
from mixpick.generators.registry import papers_generators


@pytest.mark.parametrize("name", papers_generators())
def test_the_released_preset_has_the_distribution_of_the_authors_output(
    name, reference_data, tmp_path
):
    fingerprint = runpy.run_path(str(reference_data("MIXPICK_TEST_FINGERPRINT")))
    np.save(tmp_path / "windows.npy", mixpick.generate(name, 4000, preset="released"))
    assert fingerprint["main"](name, tmp_path / "windows.npy") == 0
