"""A copy gives files new times, which must not vouch for a result of release 0.1.0."""

import os

import pytest

from mixpick.files import write_json
from mixpick.store.release_0_1 import released_code
from mixpick.study import takeover


@pytest.mark.parametrize(("gap", "is_trusted"), [(700, True), (1, False)], ids=["made", "copied"])
def test_times_vouch_only_if_the_work_fits_between_them(studies, monkeypatch, gap, is_trusted):
    recipes = studies.recipes()
    (run,), model = recipes.study.runs, recipes.study.model("moirai")
    training = {
        "settings": {"network": model.network.identity(), "training": model.training.identity()},
        "code": released_code()["training"]["moirai"],
        **{"seed": 42, "corpus_windows": 120, "window_length": 64, "seconds": 600},
    }
    evaluation = {"forecast": model.forecast.on("embedded").identity(), "seconds": 600}
    scores = recipes.scores(run, None)
    files = {
        recipes.corpus("ets", 64).path: {},
        recipes.run(run).files["training.json"]: training,
        scores.path: {},
        scores.files["evaluation.json"]: evaluation,
    }
    for number, (path, content) in enumerate(files.items()):
        write_json(path, content)
        os.utime(path, (0, 1e9 + number * gap))
    for part in ("corpus", "benchmark"):
        monkeypatch.setattr(takeover._OldStudy, part, lambda *_: takeover.VOUCHED)
    old = takeover._OldStudy(recipes, {})
    assert (old.run(run) == takeover.VOUCHED) == is_trusted
    assert (old.scores(run) is not None) == is_trusted
