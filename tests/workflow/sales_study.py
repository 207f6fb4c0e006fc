"""A small study of a user's file, and its right scores, found without the workflow or the store."""

import contextlib
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import mixpick
from mixpick.benchmark.held_out import find_cut
from mixpick.benchmark.leaderboard import CRPS
from mixpick.corpus.manifest import write_manifest
from mixpick.corpus.real.own import sample_own
from mixpick.corpus.real.planning import Request
from mixpick.corpus.synthetic import write_generated

TABLES = {"describe_study", "collect_scores", "compare_corpora", "resample_scores", "make_tables"}
ANALYSIS = TABLES | {"measure_features", "make_figures", "make_report"}
STUDY = {
    "name": "miniature",
    "extends": "quick",
    "windows": 120,
    "length": 64,
    "seeds": [42],
    "corpora": {"smooth": {"ets": 3, "sde": 1}},
    "train_on": ["real", "smooth"],
    "train_models": ["moirai"],
    "real": {"origin": "own", "path": "sales.csv"},
    "benchmark": {"origin": "own", "path": "sales.csv", "horizon": 7},
    "models": {
        "chronos": {"training": {"steps": 4, "batch": 8, "warmup_steps": 1}},
        "moirai": {
            "training": {"steps": 4, "batch": 8, "warmup_steps": 1, "longest_crop": 64},
            "forecast": {"context": 48},
        },
    },
    "analysis": {"replicates": 100, "feature_windows": 30},
}


def write_sales(path, seed=0, stores=("north", "south", "west")):
    days = pd.date_range("2024-01-01", periods=200)
    index = pd.MultiIndex.from_product([stores, days], names=["store", "date"])
    steps = np.random.default_rng(seed).normal(size=(len(stores), len(days)))
    values = 100 + steps.cumsum(axis=1) + 5 * (days.dayofweek > 4)
    pd.Series(values.ravel().round(2), index, name="sales").to_csv(path)


def write_sales_study(folder, **changes):
    write_sales(folder / "sales.csv")
    (folder / "miniature.yaml").write_text(yaml.safe_dump(STUDY | changes))


def runs(*corpora, model="moirai", seed=42, rules=("train_model", "evaluate_model")):
    return {f"{rule} {model} {corpus} {seed}" for rule in rules for corpus in corpora}


def trained(jobs):
    return {job.removeprefix("train_model ") for job in jobs if job.startswith("train_model")}


def assert_right_scores(project, file="miniature.yaml"):
    with contextlib.chdir(project.folder), tempfile.TemporaryDirectory() as scratch:
        study = mixpick.load_study(file)
        benchmarks = {
            name: mixpick.Benchmark.open(each.path, horizon=each.horizon, season=each.season)
            for name, each in study.all_benchmarks.items()
        }
        for run in study.runs:
            model = _train(study, run, benchmarks.values(), Path(scratch, run.path))
            for name, benchmark in benchmarks.items():
                (ours,), (naive,) = (
                    mixpick.evaluate(x, benchmark) for x in (model, "seasonal-naive")
                )
                folder = Path("results", study.name, f"benchmarks/{name}" if name else "")
                scores = pd.read_csv(folder / "scores.csv", index_col=["model", "corpus", "seed"])
                assert scores["crps"][tuple(run)] == pytest.approx(
                    ours[CRPS] / naive[CRPS], rel=1e-6
                )


def _train(study, run, benchmarks, folder):
    length, counts = study.length_of(run.model), study.counts(run.corpus)
    shards = {name: [folder / f"{name}.arrow"] for name in counts}
    for name in counts.keys() - {"real"}:
        write_generated(*shards[name], name, counts[name], length=length)
    if "real" in counts:
        file, cut = Path(study.real.path), {}
        for benchmark in benchmarks:
            for name, points in find_cut(mixpick.read_series(file), benchmark).items():
                cut[name] = min(points, cut.get(name, points))
        request = Request("own", {}, study.windows, length, study.seed, 0.01, True)
        audit = folder / "audit.json", folder / "windows.parquet"
        sample_own(file, study.real.reading, request, cut, study.windows, shards["real"], *audit)
    write_manifest(folder / "corpus.json", counts, shards)
    settings = study.model(run.model).plain()
    return mixpick.train(
        study.kind_of(run.model), settings, folder / "corpus.json", run.seed, folder
    )
