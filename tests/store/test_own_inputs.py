"""All that a user's generator or model is made of counts in its keys."""

import sys
from pathlib import Path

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
}
OPTIONS = {"inputs": [{"path": "data/option.bin"}], "log": "mine.log", "mode": "data"}


def test_helpers_and_named_files_count_but_a_log_does_not(studies, afresh):
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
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
    assert moved_by("mine.log") == [False, False, False]
