"""Statistics are computed once and stored, and the report shows what is stored."""

import shutil

import pandas as pd
import pytest

from mixpick.analysis.bootstrap import load_bootstrap, resample
from mixpick.analysis.comparisons import compare, load_comparisons, write_comparisons
from mixpick.analysis.samples import Sources
from mixpick.analysis.source_features import load_features, project
from mixpick.analysis.stored import Missing
from mixpick.analysis.study_folder import load_results
from mixpick.errors import MixpickError
from mixpick.files import read_json, write_json
from mixpick.report.figures.build import write_figures
from mixpick.report.study_page import write_report
from mixpick.report.tables.build import write_study_tables

LEVELS = {"walk": (1.3, 1), "mix": (1.0, 2), "half": (0.8, 3), "real": (0.9, 2)}


@pytest.fixture(scope="module")
def study(make_study, analyse):
    return analyse(make_study(LEVELS, ("moirai", "chronos")))


@pytest.fixture
def copy(study, tmp_path):
    """Without the shards, which nothing that renders may open."""
    return shutil.copytree(study, tmp_path / "copy", ignore=shutil.ignore_patterns("shards"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_what_is_loaded_is_what_was_computed(study):
    results, features = load_results(study), load_features(study)
    assert load_comparisons(study) == compare(results)
    assert load_bootstrap(study) == resample(results, 100)
    points = project(Sources(results, study), 100).points
    assert features.projection.points == {x: list(map(tuple, points[x])) for x in points}
    assert features.coverage == Missing("it needs runs on at least 5 single generators")


def test_stored_statistics_give_the_tables_that_the_command_gives(study, tabulate, tmp_path):
    tabulate(load_results(study), tmp_path)
    assert contents(study / "tables") == contents(tmp_path)


def test_the_pairs_with_the_authors_are_stored(paper_study, published, published_folder, tmp_path):
    write_comparisons(paper_study, tmp_path / "statistics/comparisons.json", None, published_folder)
    stored = load_comparisons(tmp_path)
    assert len(stored.published.pairs) == 32
    assert stored == compare(load_results(paper_study), published)


def test_tables_and_the_page_show_the_stored_numbers(copy):
    comparisons, bootstrap = (copy / f"statistics/{x}.json" for x in ("comparisons", "bootstrap"))
    record = read_json(comparisons)
    record["contests"]["moirai"]["CRPS"]["tested"][0]["change"] = -0.4321
    write_json(comparisons, record)
    record = read_json(bootstrap)
    record["blends"][0]["bootstrap"]["low"] = -0.8765
    write_json(bootstrap, record)
    (copy / "statistics/features.json").unlink()
    write_study_tables(copy, copy / "tables")
    write_report(copy, copy / "report.html")
    assert pd.read_csv(copy / "tables/verdicts.csv")["Rel. Δ"][0] == -0.4321
    assert pd.read_csv(copy / "tables/table21_blend_bootstrap.csv")["95% CI low"][0] == -0.8765
    page = (copy / "report.html").read_text(encoding="utf-8")
    assert "CRPS is 43.2% lower" in page and "[−87.6%" in page


def test_figures_show_the_stored_numbers(copy):
    comparisons, features = (copy / f"statistics/{x}.json" for x in ("comparisons", "features"))
    record = read_json(comparisons)
    record["rank_shifts"][0]["ranks"]["half"] = [1, 3]
    write_json(comparisons, record)
    record = read_json(features)
    record["projection"]["points"]["walk"] = [[7, -5]]
    write_json(features, record)
    (copy / "statistics/bootstrap.json").unlink()
    write_figures(copy, copy / "figures")
    index = (copy / "figures/index.json").read_text(encoding="utf-8")
    assert "half 1 and 3" in index and "walk centres on (7.0, -5.0)" in index


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "upgrade mixpick"), ({"contests": 3}, r"comparisons\.json is damaged")],
)
def test_statistics_of_another_kind_are_refused(copy, change, message):
    path = copy / "statistics/comparisons.json"
    write_json(path, read_json(path) | change)
    with pytest.raises(MixpickError, match=message):
        write_study_tables(copy, copy / "tables")
