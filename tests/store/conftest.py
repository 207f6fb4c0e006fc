import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from mixpick.settings import merge
from mixpick.store.code import inspect
from mixpick.store.components import component
from mixpick.store.entries import Entry
from mixpick.store.results import Record, read_record
from mixpick.study.analysis_recipes import AnalysisRecipes
from mixpick.study.loading import load_study
from mixpick.study.plan import Plan
from mixpick.study.recipes import Recipes

STUDY = {
    "extends": "quick",
    "windows": 120,
    "length": 64,
    "generator_seeds": [42],
    "train_on": ["ets"],
    "train_models": ["moirai"],
    "models": {"moirai": {"training": {"longest_crop": 64}, "forecast": {"context": 48}}},
}


class Studies:
    """Studies that are planned for real, but whose results are stand-ins, so that no job runs."""

    def recipes(self, name="a", **changes):
        Path(f"{name}.yaml").write_text(yaml.safe_dump(merge(STUDY, {"name": name, **changes})))
        return Recipes(load_study(f"{name}.yaml"))

    def start(self, name="a", **changes):
        plan = Plan(AnalysisRecipes(self.recipes(name, **changes)))
        plan.begin([f"{name}.yaml"], {}, set())
        return plan

    def run_and_scores(self, plan):
        (run,) = plan.study.runs
        return plan.recipes.run(run), plan.recipes.scores(run, None)

    def finish(self, plan, result, content="made"):
        with plan.store.scratch(result.key) as scratch:
            for name in result.files:
                file = scratch / (f"{name}/model.safetensors" if name == "model" else name)
                file.parent.mkdir(exist_ok=True)
                file.write_text(content)
            record = Record.of(
                result,
                {name: scratch / name for name in result.files},
                "fp32" if result.on_device else None,
                [read_record(each.record_path).content for each in result.follows],
            )
            entry = Entry(scratch, record)
            if result.stored_as:
                entry = plan.store.publish(result, scratch, record)
            plan.folder.install(replace(result, relabel=None), entry)
        return entry


@pytest.fixture
def studies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return Studies()


@pytest.fixture
def afresh():
    """Forget the code that was read, as a new process has."""

    def forget():
        inspect.cache_clear()
        component.cache_clear()

    yield forget
    forget()
