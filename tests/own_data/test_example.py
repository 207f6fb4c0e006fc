"""The worked example, shrunk to a few steps."""

import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml

import mixpick
from mixpick.benchmark.leaderboard import CRPS
from mixpick.locations import PROJECT

pytestmark = pytest.mark.slow
SHRUNK = {
    "name": "shrunk",
    "extends": "study.yaml",
    "train_on": ["real"],
    "seeds": [42],
    "models": {"moirai": {"training": {"steps": 4, "warmup_steps": 1}}},
    "analysis": {"replicates": 100, "feature_windows": 30},
}


def run(folder, *arguments):
    """The rules that ran, or would."""
    command = [sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile", *arguments]
    finished = subprocess.run(
        [*command, "--cores", "2", "--configfile", "shrunk.yaml"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    output = finished.stdout + finished.stderr
    assert finished.returncode == 0, output
    return set(re.findall(r"^(\w+) +\d+$", output, re.MULTILINE))


def test_a_csv_becomes_a_report_that_follows_edits_but_not_moves(tmp_path):
    folder = shutil.copytree(PROJECT / "examples/own-data", tmp_path / "first")
    subprocess.run([sys.executable, "write_csv.py"], cwd=folder, check=True)
    (folder / "shrunk.yaml").write_text(yaml.safe_dump(SHRUNK))
    run(folder)
    results = folder / "results/shrunk"
    report = (results / "report.html").read_text(encoding="utf-8")
    assert "employment.csv (frequency M, season 12, horizon 12, 148 series)" in report
    assert "zero-shot" not in report
    assert "moirai trained on real loses to the best reference, scout." in report
    assert "--model results/shrunk/runs/moirai/real/seed42/model" in report
    ranking = pd.read_csv(results / "tables/ranking.csv").set_index("Corpus")
    assert set(ranking.index) == {"real", "scout", "seasonal-quantiles", "seasonal naive"}
    file = mixpick.Benchmark.open(folder / "downloads/employment.csv", horizon=12)
    (ours,), (unit,) = (mixpick.evaluate(name, file) for name in ("scout", "seasonal-naive"))
    assert ranking["CRPS"]["scout"] == pytest.approx(ours[CRPS] / unit[CRPS], rel=1e-5)
    assert pd.read_csv(results / "scores.csv")["task"].tolist() == ["employment/own/h12"]
    assert json.loads((results / "real/audit.json").read_text())["different_windows"] == 20_000
    months = pd.read_csv(folder / "downloads/employment.csv").dropna().groupby("Series_ID").size()
    windows = pd.read_parquet(results / "real/windows.parquet")
    ends = (windows["offset"] + windows["valid_length"]).groupby(windows["series"]).max()
    assert (months - ends == 24).all()

    moved = folder.rename(tmp_path / "second")
    text = (moved / "downloads/employment.csv").read_text()
    (moved / "downloads/employment.csv").write_text(text)
    assert run(moved, "-n") == set()
    (moved / "downloads/employment.csv").write_text(text.replace("109086", "109087"))
    assert {"evaluate_reference", "sample_own", "train_model"} <= run(moved, "-n")
