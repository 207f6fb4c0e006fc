"""All that a user's generator or model is made of counts in its keys."""

import sys
from pathlib import Path

import pytest

from mixpick import MixpickError, read_series
from mixpick.store import code
from mixpick.study.harmless import declare_edits_harmless

FILES = {
    "lab_code/__init__.py": "SCALE = 1",
    "lab_code/tools.py": "",
    "lab_code/mine.py": (
        "import numpy, lab_code.tools, lab_helper\n"
        "SHAPES, LOG = 'data/shapes.npy', 'mine.log'\n"
        "def draw(rng, length, **options): ...\n"
        "class Net: ..."
    ),
    "elsewhere/lab_helper.py": "RATE = 1",
    "data/shapes.npy": "1",
    "data/option.bin": "1",
    "mine.log": "1",
    "bank/deep/a.wav": "1",
    "bank/run.log": "1",
}
OPTIONS = {"inputs": [{"path": "data/option.bin"}], "log": "mine.log", "mode": "", "bank": "bank"}


def test_helpers_and_named_files_count_but_a_log_does_not(studies, afresh):
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    sys.path.append(str(Path("elsewhere").absolute()))
    network = {"implementation": "lab_code.mine:Net", "context": 8, "options": OPTIONS}

    def keys():
        afresh()
        recipes = studies.recipes(
            own_generators={"mine": {"function": "lab_code.mine:draw", "options": OPTIONS}},
            own_models={"net": {"network": network, "training": {"steps": 1, "batch": 1}}},
            train_models=["net"],
        )
        run = recipes.run(recipes.study.runs[0])
        # The last is where an unfinished run would be resumed from.
        return recipes.shard("mine", 0, 64).key, run.key, run.tidy.args

    seen = [keys()]

    def moved_by(name):
        Path(name).write_text(FILES[name].replace("1", "2"))
        seen.append(keys())
        return [now != then for now, then in zip(*seen[-2:], strict=True)]

    for name in ("lab_code/__init__.py", "elsewhere/lab_helper.py", "data/shapes.npy"):
        assert moved_by(name) == [True, True, False], name
    assert moved_by("data/option.bin") == [True, True, True]
    assert moved_by("bank/deep/a.wav") == [True, True, True]
    assert moved_by("mine.log") == moved_by("bank/run.log") == [False, False, False]


def test_a_folder_that_is_too_large_to_check_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(code, "MOST_FILES_IN_A_FOLDER", 1)
    for name in "ab":
        (tmp_path / name).touch()
    with pytest.raises(MixpickError, match="name a smaller folder"):
        code.files_named_in({"bank": str(tmp_path)})


def test_a_harmless_edit_does_not_vouch_for_an_earlier_one_that_was_partly_rerun(studies, afresh):
    def study_after(edit):
        Path("lab_harmless.py").write_text(f"def draw(rng, length): return {edit}")
        afresh()
        changes = {"own_generators": {"mine": "lab_harmless:draw"}, "train_on": ["mine"]}
        return changes | {"shard_windows": 40}

    for edit, finished in (("1", 3), ("2", 1)):
        plan = studies.start(**study_after(edit))
        for number in range(finished):
            studies.finish(plan, plan.recipes.shard("mine", number, 64))
    changes = study_after("1 + 1")
    declare_edits_harmless(plan.study)
    plan = studies.start(**changes)
    kept = [plan.is_current(plan.recipes.shard("mine", number, 64)) for number in range(3)]
    assert kept == [True, False, False]


def test_planning_leaves_it_to_the_jobs_to_say_what_was_read(studies, caplog):
    Path("mine.csv").write_text("ds,y\n" + "".join(f"{1900 + i},{i * i % 37}\n" for i in range(99)))
    own = {"origin": "own", "path": "mine.csv"}
    caplog.set_level("INFO")
    assert studies.recipes(real=own, benchmark=own | {"horizon": 3}).real(64).cut
    assert "series of frequency" not in caplog.text
    read_series("mine.csv")
    assert "series of frequency" in caplog.text
