"""The workflow on GIFT-Eval and GiftEvalPretrain: from local samples, and from a stand-in hub."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from mixpick.benchmark.leaderboard import CRPS, MASE, read_results
from mixpick.locations import PROJECT

pytestmark = pytest.mark.slow
BASELINE = "results/samples/baseline/all_results.csv"
STUDY = {
    "name": "samples",
    "extends": "quick",
    "windows": 150,
    "length": 1024,
    "shard_windows": 100,
    "train_on": ["real"],
    "train_models": ["moirai"],
    "seeds": [42],
    "models": {"moirai": {"training": {"steps": 3, "warmup_steps": 1}, "forecast": {"samples": 5}}},
    "analysis": {"feature_windows": 50, "replicates": 100},
}


@pytest.fixture
def snakemake(tmp_path):
    def run(real, benchmark, *arguments, environment=None):
        real = {"origin": "gift-eval-pretrain", "overlap": False, **real}
        benchmark = {"origin": "gift-eval", "terms": None, **benchmark}
        study = {**STUDY, "real": real, "benchmark": benchmark}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
        command = [sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile", *arguments]
        finished = subprocess.run(
            [*command, "--cores", "2", "--configfile", "study.yaml"],
            cwd=tmp_path,
            env={**os.environ, "GIFT_EVAL": "", **(environment or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert finished.returncode == 0, finished.stdout
        return set(re.findall(r"^(?:local)?rule (\w+):", finished.stdout, re.MULTILINE))

    return run


def test_the_study_runs_on_the_two_samples_and_follows_their_changes(
    snakemake, pretrain, reference_data, read_reference, tmp_path
):
    gift_eval = reference_data("MIXPICK_TEST_GIFT_EVAL")
    snakemake({"path": str(pretrain)}, {"path": str(gift_eval), "tasks": held_tasks(gift_eval)})
    results = tmp_path / "results/samples"
    reference = read_reference(sorted(results.glob("shards/real/*.arrow")), results / "real")
    assert reference.windows.shape == (150, 1024)
    assert len(reference.datasets) == 16
    expected = pd.read_csv(gift_eval / "expected.csv", index_col="task")
    run = read_results(results / "runs/moirai/real/seed42/all_results.csv").loc[expected.index]
    scores = pd.read_csv(results / "scores.csv", index_col="task").loc[expected.index]
    normalised = run[[MASE, CRPS]].to_numpy() / expected.to_numpy()
    np.testing.assert_allclose(scores[["mase", "crps"]], normalised, rtol=1e-6)
    assert "simulated" in (results / "report.html").read_text(encoding="utf-8")

    for name, folder in {"pool": pretrain, "benchmark": gift_eval}.items():
        shutil.copytree(folder, tmp_path / name)
    moved = ({"path": "pool"}, {"tasks": held_tasks(gift_eval)}, "-n", "evaluate", BASELINE)
    environment = {"GIFT_EVAL": "benchmark"}
    assert snakemake(*moved, environment=environment) == set()
    os.utime(tmp_path / "benchmark/hospital/data-00000-of-00001.arrow")
    rescored = {"download_benchmark", "evaluate_baseline", "evaluate_model"}
    assert snakemake(*moved, environment=environment) - {"evaluate"} == rescored
    os.utime(tmp_path / "pool/spain/data-00000-of-00001.arrow")
    assert {"assemble_real", "train_model"} <= snakemake(*moved, environment=environment)


def held_tasks(gift_eval):
    return pd.read_csv(gift_eval / "expected.csv")["task"].tolist()


def test_both_downloads_run_in_the_workflow_but_not_while_it_plans(
    snakemake, hub, save, read_reference, tmp_path
):
    save(tmp_path / "pool/m5", np.arange(40 * 5000).reshape(40, 5000), files=2, freq="D")
    save(tmp_path / "benchmark/hospital", [np.arange(100)], freq="M")
    hub.publish("Salesforce/GiftEvalPretrain", tmp_path / "pool")
    hub.publish("Salesforce/GiftEval", tmp_path / "benchmark")
    (tmp_path / "index.csv").write_text(
        "name,freq,n_series,mean_series_len,total_obs\nm5,D,40,5000,200000\n"
    )
    results = tmp_path / "results/samples"
    study = ({"index": "index.csv"}, {"tasks": ["hospital"]}, "generate", BASELINE)
    planned = snakemake(*study, "-n", environment=hub.environment)
    assert {"download_benchmark", "plan_real_download", "stream_dataset"} <= planned
    assert hub.requests == 0
    snakemake(*study, environment=hub.environment)
    reference = read_reference(sorted(results.glob("shards/real/*.arrow")), results / "real")
    assert (np.diff(reference.windows) == 1).all()
    assert len(reference.windows) == 150
    assert read_results(tmp_path / BASELINE)[MASE].tolist() == [1]
