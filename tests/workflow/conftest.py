import pytest
from projects import Project
from sales_study import write_sales_study


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # These mostly wait for SLURM, which is best done while other tests keep the cores busy.
    items.sort(key=lambda item: "cluster" not in getattr(item, "fixturenames", ()))
    for item in items:  # On one worker, or each would run the miniature for itself.
        for fixture in {"finished", "finished_sales", "old_release"} & {
            *getattr(item, "fixturenames", ())
        }:
            item.add_marker(pytest.mark.xdist_group(fixture))


@pytest.fixture
def project(tmp_path):
    return Project.fresh(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The miniature study, run to its end. Tests that change anything work on a copy."""
    project = Project.fresh(tmp_path_factory.mktemp("finished"))
    project.run("--cores", 2)
    return project


@pytest.fixture
def moved(finished, tmp_path):
    return finished.copy(tmp_path / "moved")


@pytest.fixture(scope="session")
def finished_sales(tmp_path_factory):
    """Two runs of one model, with a user's file as the real source and the benchmark."""
    project = Project.fresh(tmp_path_factory.mktemp("sales"))
    write_sales_study(project.folder)
    project.run("--cores", 2)
    return project


@pytest.fixture
def sales(finished_sales, tmp_path):
    return finished_sales.copy(tmp_path / "sales")
