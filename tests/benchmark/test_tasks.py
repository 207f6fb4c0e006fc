import csv
import subprocess
import sys

import numpy as np
import pytest

from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.benchmark.tasks import all_tasks, season_of
from mixpick.benchmark.windows import load_windows
from mixpick.errors import MixpickError
from mixpick.series.frequency import parse_frequency
from mixpick.series.gluonts_folders import write_dataset


@pytest.fixture(scope="module")
def published(reference_data):
    with reference_data("MIXPICK_TEST_GIFT_EVAL_TASKS").open() as table:
        return {row["task"]: row for row in csv.DictReader(table)}


def test_the_97_tasks_are_the_published_ones(published):
    tasks = all_tasks("gift-eval")
    assert len(tasks) == 97
    assert {
        task.key: (task.folder, task.freq, task.term, task.domain, task.horizon, task.season)
        for task in tasks
    } == {
        key: (
            *(row["folder"], row["freq"].split("-")[0], row["term"], row["domain"]),
            *(int(row["prediction_length"]), int(row["seasonality"])),
        )
        for key, row in published.items()
    }


def test_windows_and_variates_are_the_published_ones(published, gift_eval):
    tasks = [task for task in all_tasks("gift-eval") if (gift_eval / task.folder).is_dir()]
    assert len(tasks) == 30
    for task in tasks:
        windows, row = load_windows(task, gift_eval), published[task.key]
        assert windows.per_series == int(row["windows"]), task.key
        assert windows.variates == int(row["num_variates"])
        assert len(windows.series) == int(row["num_series"]) * windows.variates


def test_m4_has_one_window_however_long_its_series():
    tasks = {task.key: task for task in all_tasks("gift-eval")}
    assert tasks["m4_hourly/H/short"].windows(748) == 1
    assert [tasks["solar/H/short"].windows(n) for n in (100, 748, 8760, 10**6)] == [1, 2, 19, 20]


@pytest.mark.parametrize(
    ("old", "new", "season"),
    [("H", "h", 24), ("5T", "5min", 288), ("M", "ME", 12), ("Q-DEC", "QE-DEC", 4), ("A", "YE", 1)],
)
def test_both_spellings_of_a_frequency_give_one_season(old, new, season):
    assert parse_frequency(old) == parse_frequency(new)
    assert season_of(parse_frequency(new)) == season


@pytest.mark.parametrize(
    ("key", "spellings", "horizon", "season"),
    [
        ("solar/H/short", ["H", "h"], 48, 24),
        ("solar/10T/short", ["10T", "10min"], 48, 144),
        ("hospital/M/short", ["M", "ME"], 12, 12),
        ("m4_quarterly/Q/short", ["Q", "QE", "QE-DEC"], 8, 4),
    ],
)
def test_data_stored_in_either_spelling_get_one_horizon_and_season(
    tmp_path, key, spellings, horizon, season
):
    [task] = [task for task in all_tasks("gift-eval") if task.key == key]
    for freq in spellings:
        write_dataset(tmp_path / task.folder, freq, {"line": np.arange(400)})
        windows = load_windows(task, tmp_path)
        assert windows.labels.shape[1] == horizon
        assert set(windows.mean_change(power=1)) == {season}


@pytest.mark.parametrize("alias", ["", "None", "0H", "ms", "hourly"])
def test_an_unknown_frequency_is_refused(alias):
    with pytest.raises(MixpickError, match="unknown frequency"):
        parse_frequency(alias)


@pytest.mark.parametrize(
    ("selection", "count"),
    [
        ({}, 97),
        ({"terms": ["short"]}, 55),
        ({"domains": ["Healthcare"]}, 5),
        ({"tasks": ["ett1", "solar/H", "m4_daily/D/short"]}, 12),
        ({"tasks": ["ett1"], "terms": ["medium", "long"]}, 4),
        ({"origin": "embedded"}, 26),
        ({"origin": "embedded", "terms": ["short"]}, 18),
    ],
)
def test_selection(selection, count):
    assert len(BenchmarkSettings.parse(selection).selected()) == count


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"tasks": ["m4_weakly"]}, "nearest valid one is 'm4_weekly'"),
        ({"tasks": ["ett1/h/short"]}, "nearest valid one is 'ett1/H/short'"),
        ({"domains": ["energy"]}, "nearest valid one is 'Energy'"),
        ({"terms": ["shrt"]}, "nearest valid one is 'short'"),
        ({"tasks": []}, "no task matches"),
        ({"domains": ["Sales"], "terms": ["long"]}, r"no task matches domains \['Sales'\] and"),
        ({"origin": "embedded", "path": "data"}, "origin: gift-eval"),
    ],
)
def test_a_bad_selection_is_refused(selection, message):
    with pytest.raises(MixpickError, match=message):
        BenchmarkSettings.parse(selection)


def test_the_setting_comes_before_the_variable(monkeypatch):
    monkeypatch.setenv("GIFT_EVAL", "from-variable")
    assert str(in_place()) == "from-variable"
    assert str(in_place(path="from-setting")) == "from-setting"
    assert in_place(origin="embedded") is None


def test_scoring_imports_no_heavy_library(toy_benchmark, tmp_path):
    program = """
import pathlib, sys
import mixpick.benchmark.settings, mixpick.corpus.real.settings
assert "numpy" not in sys.modules
from mixpick.report.evaluate_command import evaluate_command
evaluate_command("seasonal-naive", *map(pathlib.Path, sys.argv[1:]))
print(sorted({"pandas", "scipy", "torch", "huggingface_hub"} & sys.modules.keys()))
"""
    command = [sys.executable, "-c", program, toy_benchmark, tmp_path / "out.csv"]
    assert subprocess.check_output(command, text=True) == "[]\n"


def in_place(**values):
    settings = BenchmarkSettings(**values)
    return settings.kind.in_place(settings)
