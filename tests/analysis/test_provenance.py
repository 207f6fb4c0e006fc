"""What the tables and the report say of keys, edited code and results that were taken over."""

import pandas as pd
import pytest

from mixpick.analysis.study_folder import load_results
from mixpick.errors import MixpickError
from mixpick.files import read_json, write_json
from mixpick.store.results import Record, record_path

RUN = "runs/moirai/walk/seed42"
KEYS = {"shards/walk": "0a1b", f"{RUN}/model": "2c3d", f"{RUN}/all_results.csv": "4e5f"}
CLEAN = {"keys": KEYS, "edited": {}, "harmless": [], "unverified": {}}
LEVELS = {"walk": (1.2, 2)}


def provenance_of(folder):
    return (folder / "report.html").read_text(encoding="utf-8").split('id="provenance"')[1]


def test_the_report_gives_the_keys_and_says_that_nothing_was_edited(make_study, analyse):
    section = provenance_of(analyse(make_study(LEVELS, provenance=CLEAN)))
    for path, key in KEYS.items():
        assert f"<td>{path}</td><td><code>{key}</code></td>" in section
    assert "every component is as released" in section
    assert "harmless" not in section


def test_edited_and_unverified_results_are_named(make_study, analyse):
    provenance = CLEAN | {
        "edited": {
            "mixpick.generators.ets": ["mixpick.generators.draws", "<i>mine"],
            "mixpick.generators.sde": ["mixpick.generators.sde"],
        },
        "harmless": ["mixpick.models.moirai"],
        "unverified": {f"{RUN}/model": "its record is lost", "shards/walk": "its record is lost"},
    }
    folder = analyse(make_study(LEVELS, provenance=provenance))
    section = provenance_of(folder)
    assert (
        "mixpick.generators.ets differs from the release, by edits to mixpick.generators.draws "
        "and &lt;i&gt;mine. mixpick.generators.sde was edited."
    ) in section
    assert "Edits to mixpick.models.moirai were declared harmless" in section
    assert section.count("(not verified)") == 2
    (caution,) = load_results(folder).cautions
    assert f"{RUN}/model and shards/walk. The reason: its record is lost." in caution
    assert "--forcerun" in caution
    assert caution in (folder / "report.html").read_text(encoding="utf-8")
    for name in read_json(folder / "tables/index.json")["tables"]:
        assert caution in (folder / f"tables/{name}.md").read_text(encoding="utf-8")


def test_unverified_scores_concern_their_own_benchmark_alone(make_study):
    provenance = CLEAN | {"unverified": {f"{RUN}/all_results.csv": "its record is lost"}}
    further = {"shops": (pd.Series({"shop/D/short": "Sales"}), {"walk": 1})}
    folder = make_study(LEVELS, provenance=provenance, further=further)
    assert [len(load_results(folder, name).cautions) for name in (None, "shops")] == [1, 0]


def test_keys_vouch_for_runs_of_several_releases(make_study):
    folder = make_study(LEVELS, provenance=CLEAN)
    record = folder / RUN / "training.json"
    write_json(record, read_json(record) | {"code": "4567"})
    assert load_results(folder).cautions == []


def test_a_study_that_is_partly_rerun_gives_no_table(make_study):
    folder = make_study(LEVELS, provenance=CLEAN)
    path = record_path(folder / RUN / "all_results.csv")
    Record("4e5f", None, [], "", {}, {}).write(path)
    assert load_results(folder).runs
    Record("newer", None, [], "", {}, {}).write(path)
    with pytest.raises(MixpickError, match="run the study to its end"):
        load_results(folder)
