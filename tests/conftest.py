import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run side by side instead.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """Find data that the repository does not ship, by the variable that names it."""

    def find(variable):
        if not os.environ.get(variable):
            pytest.skip(f"set {variable} to run this test (see docs/contributing.md)")
        return Path(os.environ[variable]).resolve(strict=True)

    return find
