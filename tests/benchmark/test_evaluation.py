import json
import re
import subprocess
import sys

import numpy as np
import pytest

from mixpick.benchmark import trained
from mixpick.benchmark import windows as windows_module
from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.evaluation import evaluate
from mixpick.benchmark.leaderboard import COLUMNS, CRPS, MASE, read_results
from mixpick.benchmark.naive import seasonal_naive
from mixpick.benchmark.prepare import record_benchmark
from mixpick.benchmark.tasks import all_tasks, select
from mixpick.benchmark.windows import Windows
from mixpick.errors import MixpickError
from mixpick.models.forecaster import SamplingForecaster
from mixpick.models.settings import SamplingSettings
from mixpick.report import evaluate_command as command
from mixpick.report.evaluate_command import evaluate_command
from mixpick.series.gluonts_folders import write_dataset


class RandomWalk(SamplingForecaster):
    """A forecaster that records its calls, and can be made to fail on one horizon."""

    context = 50
    settings = SamplingSettings()

    def __init__(self):
        self.calls = []
        self.stop_on = self.nan_on = None

    def sample(self, contexts, horizon, seed):
        if horizon == self.stop_on:
            raise KeyboardInterrupt
        self.calls.append((horizon, contexts))
        steps = np.random.default_rng(seed).normal(size=(len(contexts), 20, horizon))
        paths = np.array([context[-1] for context in contexts])[:, None, None] + steps.cumsum(-1)
        return paths * np.nan if horizon == self.nan_on else paths

    def horizons(self):
        return [horizon for horizon, _ in self.calls]


@pytest.fixture
def model(tmp_path, monkeypatch):
    forecaster = RandomWalk()
    forecaster.folder = tmp_path / "model"
    forecaster.folder.mkdir()
    forecaster.name = str(forecaster.folder)
    monkeypatch.setattr(command, "load_forecaster", lambda *arguments: forecaster)
    return forecaster


@pytest.fixture
def run(model, toy_benchmark, tmp_path):
    def run(out="out.csv", **options):
        model.calls.clear()
        return evaluate_command(str(model.folder), toy_benchmark, tmp_path / out, **options)

    return run


def test_a_model_gets_the_newest_points_before_each_cut_and_nothing_after(
    model, make_task, monkeypatch
):
    monkeypatch.setattr(windows_module, "_STEPS_PER_CHUNK", 8)
    series = [np.arange(100, dtype=np.float32), np.arange(1000, 1090, dtype=np.float32)]
    series[1][40] = np.inf
    predictor = trained.as_predictor(model, "toy")
    list(predictor.forecast(Windows(make_task(), series)))
    assert [len(contexts) for _, contexts in model.calls] == [2, 2, 2]
    contexts = [context for _, chunk in model.calls for context in chunk]
    ends = np.array([88, 92, 96, 1078, 1082, 1086])
    expected = (ends[:, None] + np.arange(-50, 0)).astype(float)
    np.testing.assert_array_equal(contexts, np.where(expected == 1040, np.nan, expected))
    assert not any(np.shares_memory(context, whole) for context in contexts for whole in series)


def test_many_samples_are_drawn_in_bounded_pieces_once_for_each_series_in_order(
    model, make_task, monkeypatch
):
    monkeypatch.setattr(windows_module, "_STEPS_PER_CHUNK", 7 * 4)
    monkeypatch.setattr(trained, "_DRAWS_PER_PIECE", 3 * 20 * 4)
    levels = 1000 * np.arange(10, dtype=np.float32)
    predictor = trained.as_predictor(model, "toy")
    forecasts = list(predictor.forecast(Windows(make_task(), [np.full(9, x) for x in levels])))
    assert [len(contexts) for _, contexts in model.calls] == [3, 3, 1, 3]
    medians = np.concatenate([forecast["0.5"][:, 0] for forecast in forecasts])
    np.testing.assert_array_equal(medians.round(-2), levels)
    assert len(set(medians - levels)) == 10  # No two pieces share a seed.


def test_the_context_that_was_used_is_recorded(model, run, toy_benchmark, tmp_path):
    assert run().startswith("Forecast with context=50, samples=20, seed=42.")
    predictor = trained.as_predictor(model, "toy")
    benchmark = Benchmark.open(toy_benchmark)
    evaluate(predictor, benchmark, tmp_path / "out.csv", tmp_path / "details.json")
    assert json.loads((tmp_path / "details.json").read_text())["context"] == 50


def test_the_summary_is_the_geometric_mean_of_the_ratios_and_marked_as_partial(
    run, toy_benchmark, tmp_path
):
    summary = run()
    naive = evaluate_command("seasonal-naive", toy_benchmark, tmp_path / "naive.csv")
    ours, base = (read_results(tmp_path / name)[[CRPS, MASE]] for name in ("out.csv", "naive.csv"))
    expected = (ours / base).prod() ** (1 / 3)
    assert "only 3 of the 97 tasks" in summary
    assert re.findall(r"\d\.\d{4}", summary) == [f"{mean:.4f}" for mean in expected]
    assert re.findall(r"\d\.\d{4}", naive) == ["1.0000", "1.0000"]
    assert (tmp_path / "out.csv").read_text().splitlines()[0] == ",".join(COLUMNS)


def test_a_task_without_a_score_is_named_and_not_dropped_from_the_mean(run, toy_benchmark):
    write_dataset(toy_benchmark / "hospital", "M", {"flat": np.ones(60)})
    assert re.search("MASE: undefined.*hospital/M/short", run())


def test_a_task_scores_the_same_alone_and_after_others_but_not_with_another_seed(run, tmp_path):
    run("all.csv")
    run("alone.csv", tasks=["us_births/W"])
    run("reseeded.csv", tasks=["us_births/W"], seed=43)
    together, alone, reseeded = (
        read_results(tmp_path / name).loc["us_births/W/short"]
        for name in ("all.csv", "alone.csv", "reseeded.csv")
    )
    assert together.equals(alone)
    assert together[CRPS] != reseeded[CRPS]


def interrupt(model, run):
    model.stop_on = 8
    with pytest.raises(KeyboardInterrupt):
        run()
    model.stop_on = None


def test_an_interrupted_evaluation_goes_on_from_its_last_task(model, run, tmp_path):
    run("unbroken.csv")
    interrupt(model, run)
    assert not (tmp_path / "out.csv").exists()
    run()
    assert model.horizons() == [8]
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "unbroken.csv").read_bytes()
    assert not list(tmp_path.glob("*unfinished*"))


@pytest.mark.parametrize("change", ["weights", "settings", "seed", "data"])
def test_tasks_scored_under_other_conditions_are_not_kept(model, run, toy_benchmark, change):
    interrupt(model, run)
    if change == "weights":
        model.identity = "retrained"
    elif change == "settings":
        model.settings = SamplingSettings(samples=21)
    elif change == "data":
        write_dataset(toy_benchmark / "hospital", "M", {"new": np.arange(60)})
    run(seed=43 if change == "seed" else 42)
    assert model.horizons() == ([12, 8] if change == "data" else [30, 12, 8])


OWN_MODEL = """
import torch

class Level(torch.nn.Module):
    batch = loss = print

    def __init__(self, context):
        super().__init__()

    def forecast(self, past, horizon, samples):
        print("forecast", horizon, end=";")
        if horizon == 8:
            raise KeyboardInterrupt
        return torch.full((len(past), samples, horizon), 50.0)
"""


@pytest.mark.slow
def test_tasks_are_kept_only_while_the_code_of_a_users_model_is_the_same(toy_benchmark, tmp_path):
    from safetensors.numpy import save_file

    def horizons_forecast_by(source):
        (tmp_path / "level.py").write_text(source)
        command = [sys.executable, "-c", "from mixpick.cli import main; main()", "evaluate"]
        command += ["model", "--benchmark", toy_benchmark, "--out", "out.csv"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return list(map(int, re.findall(r"forecast (\d+);", done.stdout)))

    (tmp_path / "model").mkdir()
    config = {"format": 1, "implementation": "level:Level", "context": 8}
    (tmp_path / "model/config.json").write_text(json.dumps(config))
    save_file({}, tmp_path / "model/model.safetensors")
    assert horizons_forecast_by(OWN_MODEL) == [30, 12, 8]
    assert horizons_forecast_by(OWN_MODEL + "# A remark.") == [8]
    assert horizons_forecast_by(OWN_MODEL.replace("50.0", "500.0")) == [30, 12, 8]


def test_records_of_a_later_release_are_refused_and_kept(run, toy_benchmark, tmp_path):
    later = tmp_path / "out.csv.unfinished.json"
    later.write_text('{"format": 2}')
    for read in (run, lambda: Benchmark.prepared(later, toy_benchmark)):
        with pytest.raises(MixpickError, match="has format 2: upgrade mixpick"):
            read()
    assert later.read_text() == '{"format": 2}'


def test_a_nan_forecast_names_the_run_and_task_and_leaves_no_results(model, run, tmp_path):
    model.nan_on = 12
    with pytest.raises(MixpickError, match=f"{model.folder} .* not finite .* hospital/M/short"):
        run()
    assert not (tmp_path / "out.csv").exists()


def test_a_truncated_data_set_is_named_before_any_forecast(model, run, toy_benchmark):
    [file] = (toy_benchmark / "us_births/W").glob("*.arrow")
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(MixpickError, match=r"us_births/W/data.*truncated"):
        run()
    assert not model.calls


@pytest.mark.parametrize(
    ("freq", "length", "message"),
    [("D", 60, "has the frequency D, but hospital/M/short has M"), ("M", 12, "one has only 12")],
)
def test_data_that_do_not_fit_their_task_are_refused(run, toy_benchmark, freq, length, message):
    write_dataset(toy_benchmark / "hospital", freq, {"a": np.arange(length)})
    with pytest.raises(MixpickError, match=message):
        run()


def test_a_task_that_is_asked_for_must_be_there(run, toy_benchmark, tmp_path):
    with pytest.raises(MixpickError, match="lacks the selected data: m4_daily"):
        run(tasks=["hospital", "m4_daily"])
    with pytest.raises(MixpickError, match=r"lacks 1 of the data sets .*: m4_daily"):
        record_benchmark(
            "gift-eval",
            select(all_tasks("gift-eval"), ["hospital", "m4_daily"]),
            toy_benchmark,
            tmp_path / "record",
        )
    with pytest.raises(MixpickError, match="holds no data set of GIFT-Eval"):
        evaluate_command("seasonal-naive", tmp_path, tmp_path / "out.csv")


def test_details_show_one_forecast_of_each_domain_with_null_for_gaps(toy_benchmark, tmp_path):
    series = np.arange(100.0)
    series[[60, 80]] = np.nan
    write_dataset(toy_benchmark / "covid_deaths", "D", {"a": series})
    benchmark = Benchmark.open(toy_benchmark)
    evaluate(seasonal_naive(), benchmark, tmp_path / "out.csv", tmp_path / "details.json")
    [example] = json.loads((tmp_path / "details.json").read_text())["examples"]
    assert example["task"] == "covid_deaths/D/short"
    assert example["context"] + example["label"] == [
        None if x in (60, 80) else x for x in range(100)
    ]
    assert np.shape(example["quantiles"]) == (9, 30)
    assert example["quantiles"][4] == [69] * 30
