import os
import shutil

import export_environments
import pytest
import write_configuration_reference
import write_python_reference


@pytest.mark.parametrize("reference", [write_configuration_reference, write_python_reference])
def test_a_reference_page_follows_the_code(reference):
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page()


@pytest.mark.skipif(not shutil.which(os.environ.get("UV", "uv")), reason="needs uv")
@pytest.mark.parametrize("name", export_environments.GROUPS)
def test_the_conda_environments_follow_the_lock(name):
    path = export_environments.PROJECT / "envs" / f"{name}.yaml"
    assert path.read_text() == export_environments.environment(name)
