"""A user's file as the benchmark, in a study and in `mixpick evaluate`."""

import json

import numpy as np
import pyarrow as pa
import pytest
from click.testing import CliRunner
from gluonts.time_feature import get_seasonality
from pyarrow import parquet

from mixpick import Benchmark, evaluate
from mixpick.analysis.cautions import missing_season
from mixpick.benchmark.leaderboard import MASE, read_results
from mixpick.benchmark.own import read_benchmark, require_unit, write_own
from mixpick.cli import main
from mixpick.errors import MixpickError
from mixpick.report.evaluate_command import evaluate_command
from mixpick.series.reading import OwnData
from mixpick.study.loading import load_study


@pytest.fixture
def save(tmp_path, long_table):
    def save(series, freq="D"):
        long_table(series, freq=freq).to_csv(tmp_path / "sales.csv", index=False)
        return tmp_path / "sales.csv"

    return save


@pytest.mark.parametrize("freq", ["15min", "h", "D", "B", "W", "ME", "QE", "YE"])
def test_series_that_show_no_season_either_way_get_that_of_gluonts(save, freq):
    task = read_benchmark(save({"a": np.arange(30)}, freq), 4).windows.task
    assert task.season == get_seasonality(freq)


def test_a_very_short_series_is_named_and_costs_the_others_no_window(save, tmp_path, caplog):
    path = save({"a": np.arange(300), "b": np.arange(400), "new": np.arange(15)})
    write_own(read_benchmark(path, 14), tmp_path / "folder", tmp_path / "record.json")
    assert "not scored" in caplog.text
    assert "'new'" in caplog.text
    assert json.loads((tmp_path / "record.json").read_text())["own"]["series_too_short"] == ["new"]
    benchmark = Benchmark.prepared(tmp_path / "record.json", tmp_path / "folder")
    assert "2 series; 1 more left out as too short" in benchmark.name
    [windows] = map(benchmark.load, benchmark.tasks)
    assert windows.cuts.tolist() == [[258, 272, 286], [358, 372, 386]]
    with pytest.raises(MixpickError, match="the longest has 400 steps of D"):
        read_benchmark(path, 399)


def test_each_series_has_the_windows_and_the_scale_that_it_has_alone(save, tmp_path):
    random = np.random.default_rng(0)
    series = {name: random.normal(size=n) for name, n in {"a": 300, "b": 12, "c": 100}.items()}
    write_own(read_benchmark(save(series), 7, season=2), tmp_path / "data", tmp_path / "record")
    [row] = evaluate("seasonal-naive", Benchmark.prepared(tmp_path / "record", tmp_path / "data"))
    errors = [
        np.abs(x[cut : cut + 7] - np.resize(x[cut - 2 : cut], 7)).mean()
        / np.abs(x[2:cut] - x[: cut - 2]).mean()
        for x, windows in zip(series.values(), (5, 1, 2), strict=True)
        for cut in range(len(x) - 7 * windows, len(x), 7)
    ]
    assert row[MASE] == pytest.approx(np.mean(errors), rel=1e-6)


def test_a_new_store_leaves_the_others_their_windows(reference_data):
    folder = reference_data("MIXPICK_TEST_INPUTS") / "reading"
    own = read_benchmark(folder / "ten_stores_and_a_new_one.csv", 7)
    counts = dict(zip(own.scored, own.windows.counts.tolist(), strict=True))
    assert counts == {"new": 1, **{f"s{number}": 16 for number in range(10)}}


def test_a_record_of_the_first_release_keeps_equal_windows(save, tmp_path):
    own = read_benchmark(save({"a": np.arange(300), "b": np.arange(30)}), 7)
    write_own(own, tmp_path / "data", tmp_path / "record")
    record = json.loads((tmp_path / "record").read_text())
    assert not list(missing_season({"origin": "own"}, tmp_path / "record"))
    del record["own"]["task"]["equal_windows"], record["own"]["season_from"]
    (tmp_path / "record").write_text(json.dumps(record))
    benchmark = Benchmark.prepared(tmp_path / "record", tmp_path / "data")
    assert benchmark.load(benchmark.tasks[0]).cuts.tolist() == [[293], [23]]
    assert list(missing_season({"origin": "own"}, tmp_path / "record"))


def test_a_high_level_changes_no_scaled_error(monkeypatch, tmp_path):
    swing = np.random.default_rng(0).integers(20, size=60).cumsum().astype(float)
    rows = []
    for level in (0, 5e9):
        data = OwnData("D", {"a": swing + level})
        monkeypatch.setattr("mixpick.benchmark.own.read_series", lambda *_, data=data: data)
        write_own(read_benchmark(tmp_path, 4), tmp_path / "data", tmp_path / "record")
        stored = Benchmark.prepared(tmp_path / "record", tmp_path / "data")
        rows += evaluate("seasonal-naive", stored)
    for metric in (MASE, "MSIS"):
        assert rows[1][metric] == pytest.approx(rows[0][metric], rel=1e-6)


def test_a_file_on_which_the_baseline_is_perfect_is_refused(save):
    own = read_benchmark(save({"a": np.ones(50)}), 5)
    with pytest.raises(MixpickError, match=r"sales\.csv .* cannot rank models"):
        require_unit(own.name, own.windows)


def test_the_command_scores_a_file(save, tmp_path):
    path, out = save({"a": np.arange(40)}, "QS"), tmp_path / "scores.csv"

    def run(*options):
        arguments = ["evaluate", "seasonal-naive", "--benchmark", path, *options]
        return CliRunner().invoke(main, list(map(str, arguments))).output

    assert "sales.csv (frequency Q, season 4, horizon 8, 1 series)" in run(
        "--out", out, "--horizon", 8
    )
    # A line is off by one year's rise in the first year, and by two in the second.
    assert read_results(out)[MASE].to_dict() == {"sales/own/h8": 1.5}
    assert "needs --horizon" in run("--out", out)
    assert "would overwrite" in run("--out", path, "--horizon", 8)
    assert "is one task" in run("--out", out, "--horizon", 8, "--term", "short")


def test_the_season_is_that_of_the_data_unless_it_is_set(save, tmp_path):
    days = np.arange(140)
    path, out = save({"a": 100 * (days % 7) + days}), tmp_path / "scores.csv"
    assert "season 1," in evaluate_command("seasonal-naive", path, out, horizon=7, season=1)
    assert "The season of 7 was chosen" in evaluate_command("seasonal-naive", path, out, horizon=7)
    assert read_results(out)["MAE[0.5]"].item() == 7  # Only the week's rise is missed.
    with pytest.raises(MixpickError, match=r"the season is 365, but .* at most 133 steps"):
        evaluate_command("seasonal-naive", path, out, horizon=7, season=365)


def test_the_command_takes_several_columns_with_commas_between_them(tmp_path):
    rows = [f"{s},{i},2024-01-0{day},{day}" for s in "ab" for i in "xy" for day in range(1, 9)]
    (tmp_path / "sales.csv").write_text("\n".join(["store,item,ds,y", *rows]))
    arguments = ["evaluate", "seasonal-naive", "--benchmark", tmp_path / "sales.csv"]
    arguments += [
        "--horizon",
        2,
        "--out",
        tmp_path / "out.csv",
        "--reading",
        "id_columns=store,item",
    ]
    assert "4 series" in CliRunner().invoke(main, list(map(str, arguments))).output


def test_the_longest_horizon_is_scored_and_a_longer_one_refused_unread(tmp_path):
    line = pa.table({"target": [np.arange(65_540.0)], "freq": ["D"]})
    parquet.write_table(line, tmp_path / "line.parquet")
    evaluate_command("seasonal-naive", tmp_path / "line.parquet", tmp_path / "out", horizon=65_536)
    assert read_results(tmp_path / "out")[MASE].tolist() == [(1 + 65_536) / 2]
    with pytest.raises(MixpickError, match="horizon must be from 1 to 65,536, got 65,537"):
        read_benchmark(tmp_path / "absent.csv", 65_537)


def study(**changes):
    return load_study(["quick"], changes)


def test_either_setting_works_alone_on_top_of_the_quick_study(save):
    own = {"origin": "own", "path": str(save({"a": np.arange(40)}))}
    assert len(study(real=own).benchmark.selected()) == 18
    [task] = study(benchmark=own | {"horizon": 14}).benchmark.selected()
    assert (task.key, task.domain) == ("sales/own/h14", "Own data")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"real": {"origin": "own"}}, "real: .*needs a `path`"),
        ({"real": {"origin": "own", "path": "absent.csv"}}, r"real: there is no file .*absent"),
        ({"benchmark": {"origin": "own", "path": "absent.csv"}}, "benchmark: there is no file"),
        ({"benchmark": {"origin": "own", "path": __file__}}, "needs a `horizon`"),
        ({"benchmark": {"origin": "own", "path": __file__, "horizon": 65_537}}, "1 to 65,536"),
        ({"benchmark": {"horizon": 14}}, "origin: own"),
        ({"real": {"reading": {"day_first": True}}}, "origin: own"),
        ({"real": {"reading": {"time_zone": "Berlin"}}}, "nearest valid one is 'Europe/Berlin'"),
    ],
)
def test_mistakes_are_refused_with_the_configuration(changes, message):
    with pytest.raises(MixpickError, match=message):
        study(**changes)


def test_the_file_of_a_high_level_has_the_right_mase(reference_data, tmp_path):
    path = reference_data("MIXPICK_TEST_INPUTS") / "reading/big_level.csv"
    evaluate_command("seasonal-naive", path, tmp_path / "out.csv", horizon=4)
    assert read_results(tmp_path / "out.csv")[MASE].item() == pytest.approx(2.222, abs=5e-4)
