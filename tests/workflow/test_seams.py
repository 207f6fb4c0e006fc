"""A new generator, model or benchmark is one file and one line, and reruns nothing else."""

import pandas as pd
import pytest
from sales_study import TABLES, assert_right_scores, runs, trained

import mixpick

pytestmark = pytest.mark.slow

GENERATOR = """
from mixpick.generators.jit import compiled
from mixpick.generators.randomness import normals
from mixpick.generators.ranges import FamilyRanges, Spread

VERSION = 1

class Ranges(FamilyRanges):
    sigma: Spread = 2.0

@compiled
def draw(rng, ranges, length):
    return normals(rng, length, ranges.sigma)
"""
MODEL = """
import json

import numpy as np

from mixpick.models.forecaster import Forecaster
from mixpick.models.settings import ForecastSettings, ModelSettings, TrainingSettings
from mixpick.models.spec import ModelSpec
from mixpick.settings import Settings

VERSION = 1

class SpreadSettings(ModelSettings):
    network: Settings = Settings()
    forecast: ForecastSettings = ForecastSettings()
    def window_needs(self): return {}
    def parameters(self): return 1
    def forecast_flops(self, horizon): return 1
    def step_flops(self, length): return 1

class Trainee:
    shortest_window = 2
    def __init__(self, network, training):
        import torch
        self.network_settings, self.training = network, training
        self.network, self.tensor = torch.nn.Linear(1, 1), torch.tensor
    def decays(self, parameter): return False
    def cut(self, windows, rng, memory): return [self.tensor(np.nanstd(np.diff(windows)))]
    def loss(self, part): return (self.network.bias[0] - part) ** 2
    def save(self, folder):
        folder.mkdir()
        (folder / "config.json").write_text(json.dumps({"spread": abs(self.network.bias.item())}))

class Spread(Forecaster):
    context = 1
    def __init__(self, folder, settings, device):
        self.settings = ForecastSettings.parse(settings)
        self.spread = json.loads((folder / "config.json").read_text())["spread"]
    def predict(self, contexts, horizon, seed=None):
        offsets = self.spread * np.linspace(-1, 1, 9)[:, None] * np.ones(horizon)
        return np.array([context[-1] + offsets for context in contexts])

SPEC = ModelSpec(SpreadSettings, f"{__name__}:Trainee", f"{__name__}:Spread", "spread")
"""
BENCHMARK = """
import numpy as np

from mixpick.benchmark.origin import Origin
from mixpick.benchmark.tasks import Task

VERSION = 1

class Waves(Origin):
    title = "waves"
    def all_tasks(self):
        return [Task("waves/H/short", "waves", "H", "short", "Nature", horizon=12, season=24)]
    def series(self, task, settings):
        return {"a": 3 + np.sin(np.arange(300) / 4) + np.random.default_rng(0).random(300)}

ORIGIN = Waves()
"""


def add(project, file, code, registry, first_entry):
    (project.folder / "src/mixpick" / file).write_text(code)
    name = file.rpartition("/")[2].removesuffix(".py")
    project.edit(f"src/mixpick/{registry}", f'"{first_entry}",', f'"{first_entry}", "{name}",')


def test_a_generator(sales):
    add(sales, "generators/hiss.py", GENERATOR, "generators/registry.py", "arima")
    assert sales.plan("evaluate") == set()
    sales.configure(train_on=None, corpora={"smooth": {"sde": 1}})
    assert not any("hiss" in job for job in sales.plan("train"))
    sales.configure(train_on=["real", "smooth", "hiss"], generators={"hiss": {"sigma": 5}})
    new = {"generate_shard hiss 00000", "build_corpus hiss"} | runs("hiss")
    assert sales.jobs_run("tables") == new | TABLES
    windows = mixpick.Corpus(sales.results / "corpora/hiss.json").read(
        pd.RangeIndex(120).to_numpy()
    )
    assert windows.std() == pytest.approx(5, rel=0.05)


def test_a_model(sales):
    add(sales, "models/spread.py", MODEL, "models/registry.py", "chronos")
    assert sales.plan("evaluate") == set()
    spread = {"training": {"steps": 5, "batch": 4}}
    sales.configure(models={"spread": spread}, train_models=["moirai", "spread"])
    assert sales.jobs_run("tables") == runs("real", "smooth", model="spread") | TABLES
    assert (
        pd.read_csv(sales.results / "scores.csv").query("model == 'spread'")["crps"].gt(0).sum()
        == 2
    )


def test_a_benchmark(sales):
    add(sales, "benchmark/origins/waves.py", BENCHMARK, "benchmark/registry.py", "gift-eval")
    assert sales.plan("evaluate") == set()
    sales.configure(benchmarks={"w": {"origin": "waves"}})
    new = {f"{rule} benchmarks/w/" for rule in ("prepare_benchmark", "evaluate_baseline")}
    new |= {f"evaluate_model benchmarks/w/ moirai {corpus} 42" for corpus in ("real", "smooth")}
    assert sales.jobs_run("tables") == new | TABLES
    assert (
        list(pd.read_csv(sales.results / "benchmarks/w/scores.csv")["task"])
        == ["waves/H/short"] * 2
    )


def test_one_model_at_another_size_with_its_own_corpora_length_and_seeds(sales):
    own = {"train_on": ["real", "ets"], "seeds": [1, 2], "generator_seeds": [3], "length": 96}
    deep = {"extends": "moirai", "network": {"depth": 3}, **own}
    sales.configure(models={"deep": deep}, train_models=["moirai", "deep"])
    assert trained(sales.jobs_run()) == {"deep real 1", "deep real 2", "deep ets 3"}
    assert mixpick.Corpus(sales.results / "length96/corpora/real.json").length == 96
    assert_right_scores(sales)
