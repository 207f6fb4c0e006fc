"""The worked examples in examples/, shrunk to the miniature's size."""

import json

import pandas as pd
import pytest
import yaml

import mixpick
from mixpick.corpus.manifest import source_counts

pytestmark = pytest.mark.slow


def adopt(project, example, **changes):
    values = yaml.safe_load((project.folder / "examples" / example).read_text())
    project.configure(**{**values, "name": "miniature", **changes})
    return project


def test_an_own_generator_gets_shards_tables_a_gallery_and_rebuilds(moved):
    adopt(moved, "own-generator.yaml").run("--cores", 2)
    assert source_counts(moved.results / "corpora/mixed12.json")["seasons"] == 10
    assert "seasons" in (moved.results / "tables/table01_generators.csv").read_text()
    figures = json.loads((moved.results / "figures/index.json").read_text())["figures"]
    (gallery,) = (figure for figure in figures if figure["name"] == "gallery")
    assert "Windows of seasons." in [panel["description"] for panel in gallery["panels"]]

    moved.edit("examples/seasons.py", "import numpy", "# A remark.\nimport numpy")
    assert moved.plan() == set()
    moved.edit("examples/seasons.py", "0, 10", "0, 20")
    trained = {job for job in moved.plan() if job.startswith("train_model")}
    assert trained == {"train_model moirai seasons 42", "train_model moirai mixed12 42"}


def test_an_own_model_trains_beats_the_baseline_and_follows_its_code(moved):
    adopt(moved, "own-model.yaml", train_on=["real"], windows=2000, shard_windows=2000, length=256)
    moved.configure(benchmark={"tasks": ["hyndsight", "melbourne_temperature"]})
    moved.run("tables", "--cores", 2)
    assert pd.read_csv(moved.results / "scores.csv")["crps"].max() < 1
    moved.edit("examples/patch_mlp.py", "nn.GELU", "nn.ReLU")
    assert "train_model mlp real 42" in moved.plan("tables")


def test_leave_one_out_reports_each_generators_worth(moved):
    three = {"mixed11": {"ets": 1, "sde": 1, "tsi": 1}}
    adopt(moved, "leave-one-out.yaml", corpora=three).run("--cores", 2)
    assert source_counts(moved.results / "corpora/without-sde.json") == {"ets": 60, "tsi": 60}
    assert len(pd.read_csv(moved.results / "tables/leave_one_out.csv")) >= 3
    assert (moved.results / "figures/leave_one_out.png").exists()


def test_the_search_trains_a_mixture_that_can_be_pasted_and_needs_no_test_score(moved):
    search = {"over": ["ets", "tsi", "waveform"], "proxies": 6, "steps_share": 0.5}
    scout = {"length": 64, "network": {"patch": 8}, "training": {"steps": 4, "batch": 8}}
    changes = {"train_models": ["moirai"], "models": {"scout": scout}, "seeds": [42]}
    adopt(moved, "search.yaml", search=search | {"model": "scout"}, **changes)
    rules = {
        job.split()[0] for job in moved.plan("results/miniature/search/learned-moirai.json", "-F")
    }
    assert rules == {"generate_shard", "prepare_benchmark", "run_proxy", "propose_mixture"}

    moved.run("--cores", 2)
    assert [path.name for path in (moved.results / "search/proxies").iterdir()] == ["scout"]
    assert "learned-moirai" in set(pd.read_csv(moved.results / "scores.csv")["corpus"])
    weights = json.loads((moved.results / "search/learned-moirai.json").read_text())["weights"]
    counts = source_counts(moved.results / "corpora/learned-moirai.json")
    assert counts == pytest.approx({name: 120 * weights[name] for name in counts}, abs=1)
    assert mixpick.generate(weights, 5, length=32).shape == (5, 32)
    entry = yaml.safe_load((moved.results / "search/learned-moirai.yaml").read_text())
    moved.configure(**entry, train_on=["my-learned-moirai"])
    assert "train_model moirai my-learned-moirai 42" in moved.plan()
