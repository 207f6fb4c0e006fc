"""Writes the sweep's inputs into the working directory: `inputs.py files|runs SIZE`."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sizes import FORECASTS, HORIZON, NETWORKS, SIZES, Size, training

from mixpick.generators.registry import papers_generators
from mixpick.layout import Run
from mixpick.store.entries import Entry
from mixpick.store.results import Record
from mixpick.study.folder import StudyFolder
from mixpick.study.loading import load_study
from mixpick.study.recipes import Recipes

OWN_GENERATOR = "def walk(rng, length):\n    return rng.standard_t(3, length).cumsum()\n"


def write_files(size: Size) -> None:
    rng = np.random.default_rng(0)
    _write_series(size, rng)
    Path("mine.py").write_text(OWN_GENERATOR)
    mixtures = {
        f"mix{number}": dict(zip(papers_generators(), rng.integers(1, 9, 11).tolist(), strict=True))
        for number in range(size.mixtures)
    }
    shared = {
        "extends": "paper",
        "windows": size.windows,
        "length": size.length,
        "device": "cpu",
        "threads": 1,
        "generator_seeds": [0],
        "models": {
            model: {
                "network": network,
                "training": training(model, size),
                "forecast": FORECASTS[model],
            }
            for model, network in NETWORKS.items()
        },
    }
    csv = {"origin": "own", "path": "series.csv"}
    studies = {
        "synthetic": shared
        | {
            "corpora": mixtures,
            "train_on": [*papers_generators(), "mixed11", *mixtures],
            "train_models": ["moirai"],
            "seeds": list(range(size.seeds)),
            "benchmark": {"origin": "embedded", "competition_series": 10},
            "questions": [{"corpus": "ets", "against": "mixed11"}],
            "analysis": {"feature_windows": max(size.windows // 3, 20)},
        },
        "own": shared
        | {
            "train_on": ["real"],
            "seeds": [0],
            "real": csv | {"overlap": True},
            "benchmark": csv | {"horizon": HORIZON},
        },
        "own-generator": {
            "extends": "synthetic.yaml",
            "own_generators": {"walk": "mine:walk"},
            "train_on": ["walk"],
            "questions": [],
        },
        "mixplus": {
            "extends": "synthetic.yaml",
            "windows": 3 * size.windows,
            "train_on": ["mixplus"],
            "questions": [],
        },
        "search": {
            "extends": "synthetic.yaml",
            "search": {"over": ["ets", "sde", "tsi"], "proxies": 6},
        },
        "crosscheck": {
            "extends": "synthetic.yaml",
            "train_on": ["ets"],
            "questions": [],
            "crosscheck": {"most_forecasts": max(size.series // 10, 10)},
        },
    }
    for name, study in studies.items():
        Path(f"{name}.yaml").write_text(yaml.safe_dump({"name": name, **study}))


def _write_series(size: Size, rng: np.random.Generator) -> None:
    times = pd.date_range("2024-03-01", periods=size.points, freq="15min")
    days = np.sin(np.arange(size.points) * np.pi / 48 + rng.uniform(0, 6, (size.series, 1)))
    values = 50 + 9 * days + rng.normal(size=days.shape).cumsum(axis=1) / 3
    names = [f"meter {number}" for number in range(size.series)]
    index = pd.MultiIndex.from_product([names, times], names=["id", "time"])
    pd.Series(values.ravel().round(3), index, name="value").to_csv("series.csv")


def write_runs(size: Size) -> None:
    """Stand copies of one run, with jittered scores, in for the study's many."""
    rng = np.random.default_rng(0)
    recipes, folder = Recipes(load_study("synthetic.yaml")), StudyFolder("synthetic")
    original = Run("moirai", "ets", 0)
    source = recipes.layout.run(original)
    scores = pd.read_csv(source / "all_results.csv")
    metrics = scores.filter(like="eval_metrics/").columns
    for run in sorted(set(recipes.study.runs) - {original}):
        with tempfile.TemporaryDirectory(dir=".") as scratch:
            copy = shutil.copytree(source, Path(scratch, "run"))
            jittered = scores.copy()
            jittered[metrics] *= rng.lognormal(0, 0.1, (len(scores), 1))
            jittered.to_csv(copy / "all_results.csv", index=False)
            followed: list[str] = []
            for result in (recipes.run(run), recipes.scores(run, None)):
                files = {name: copy / name for name in result.files}
                record = Record.of(result, files, "fp32", followed, "it is a stand-in")
                folder.install(result, Entry(copy, record))
                followed = [record.content]


if __name__ == "__main__":
    {"files": write_files, "runs": write_runs}[sys.argv[1]](SIZES[sys.argv[2]])
