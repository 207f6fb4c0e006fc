"""A checkpoint scores outside its study as it did there, and the crosscheck holds it to that."""

import json

import numpy as np
import pandas as pd
import pytest

from mixpick import Benchmark, MixpickError, Task, evaluate, load_forecaster
from mixpick.benchmark.leaderboard import CRPS, read_results
from mixpick.models.carried import Carried, write_carried
from mixpick.models.registry import new_trainee
from mixpick.report.evaluate_command import evaluate_command

GROUPS = {
    "network": {"width": 64, "depth": 1, "patch_sizes": [8, 16]},
    "training": {"steps": 1, "warmup_steps": 0, "patch_sizes": [8, 16], "longest_crop": 64},
}
FORECAST = {"samples": 7, "context": 40, "patch_size": 16, "beyond_window": False}


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "study/runs/moirai/ets/seed43/model"
    folder.mkdir(parents=True)
    new_trainee("moirai", GROUPS, seed=0).save(folder)
    return folder


def record_as_the_first_release(model, *names):
    run = model.parent
    settings = {"models": {"moirai": {"forecast": FORECAST}}, "benchmark": {"origin": "gift-eval"}}
    training = {"model": "moirai", "seed": 43, "settings": GROUPS, "window_length": 256}
    records = {
        run / "training.json": training,
        run / "evaluation.json": {"benchmark": "gift-eval", "forecast": FORECAST},
        run.parents[3] / "study.json": {"settings": settings},
    }
    for path, record in records.items():
        if path.stem in ("training", *names):
            path.write_text(json.dumps({"format": 1, **record}))


@pytest.mark.parametrize("record", ["forecast", "evaluation", "study"])
def test_a_checkpoint_scores_as_in_its_study(model, toy_benchmark, tmp_path, record):
    benchmark = Benchmark.open(toy_benchmark)
    in_study = load_forecaster(model, FORECAST | {"gaps": "zero"})
    in_study.seed = 43
    expected = [row[CRPS] for row in evaluate(in_study, benchmark)]
    if record == "forecast":
        write_carried(model, Carried(FORECAST | {"gaps": "zero-on-gift-eval"}, 43))
    else:
        record_as_the_first_release(model, record)
    assert [row[CRPS] for row in evaluate(load_forecaster(model), benchmark)] == expected
    said = evaluate_command(str(model), toy_benchmark, tmp_path / "out.csv")
    assert "context=40, samples=7, patch_size=16, beyond_window=False, gaps=zero, seed=43" in said
    assert read_results(tmp_path / "out.csv")[CRPS].tolist() == pytest.approx(expected, rel=1e-12)


def test_an_old_run_fills_the_gaps_of_a_users_series(model, tmp_path):
    record_as_the_first_release(model, "evaluation")
    days = pd.date_range("2024-01-01", periods=50)
    pd.DataFrame({"ds": days, "y": np.arange(50)}).to_csv(tmp_path / "a.csv", index=False)
    said = evaluate_command(str(model), tmp_path / "a.csv", tmp_path / "out.csv", horizon=4)
    assert "context=40" in said and "gaps=fill" in said


def test_an_old_run_outside_a_study_forecasts_as_it_was_trained(model):
    record_as_the_first_release(model)
    forecaster = load_forecaster(model)
    assert (forecaster.context, forecaster.settings.patch_size, forecaster.seed) == (64, 8, 43)


def test_the_crosscheck_judges_scores_that_were_made_with_filled_gaps(model, tmp_path):
    pytest.importorskip("uni2ts", reason="needs the reference dependency group")
    from mixpick.benchmark.crosscheck.compare import crosscheck

    series = [1000 + np.random.default_rng(n).normal(size=n).cumsum() for n in (30, 170)]
    series[1][-30] = np.nan
    task = Task("mine/D/h8", "mine", "D", "h8", "Sales", horizon=8, season=1)
    benchmark = Benchmark.from_series("mine", {task: series})
    settings = FORECAST | {"samples": 200}
    results, out = tmp_path / "results.csv", tmp_path / "crosscheck.csv"
    evaluate(load_forecaster(model, settings, "cpu"), benchmark, results)
    arguments = ("moirai", model, results, benchmark, settings, 60, "cpu", out)
    crosscheck(*arguments)
    assert pd.read_csv(out)["agrees"].tolist() == [True] * 4
    table = pd.read_csv(results)
    table[f"eval_metrics/{CRPS}"] *= 1.5
    table.to_csv(results, index=False)
    with pytest.raises(MixpickError, match="beyond sampling noise"):
        crosscheck(*arguments)
