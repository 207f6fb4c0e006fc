"""Files that stand for kinds of fault, with seasonal naive's MASE as pandas computes it."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from mixpick import MixpickError, read_series
from mixpick.cli import main


@pytest.fixture
def inputs(reference_data):
    return reference_data("MIXPICK_TEST_INPUTS") / "reading"


@pytest.mark.parametrize(
    ("name", "reading", "season", "line", "mase"),
    [
        ("sentinel.csv", "missing=-999", 1, "1 series of frequency D", 0.6875),
        ("sentinel.csv", "missing=none", 1, "1 series of frequency D", 1.672),
        ("year_by_month.csv", None, 12, "1 series of frequency M", 1.198),
        ("epiweek_2015.csv", None, 1, "56 values and 0 missing", 2.403),
        ("epiweek_2014.csv", None, 1, "73 values and 0 missing", 1.858),
        ("big_level.csv", None, 1, "1 series of frequency D", 2.222),
        ("ymdh.csv", None, 24, "1 series of frequency H", 1.215),
        ("dot_clock.csv", None, 24, "1 series of frequency H", 1.215),
        ("hour_ending.csv", "time_zone=America/New_York", 24, "1 series of frequency H", 1.068),
        ("yf_one.csv", None, 5, "2 series of frequency B", 0.8764),
        ("row_per_series.csv", None, 1, "3 series of frequency step", 2.289),
        ("three.tsf", None, 1, "3 series of frequency D from 2024-01-01", 2.289),
        ("column_target.parquet", None, 1, "1 series of frequency D", 2.637),
        ("semimonth.csv", None, 1, "72 values and 0 missing", 0.9008),
        ("yearweek.csv", None, 1, "1 series of frequency W", 2.430),
        ("question_mark.csv", None, 1, "1 series of frequency D", 1.040),
        ("r_rownames.csv", None, 1, "1 series of frequency D", 0.9353),
    ],
)
def test_scores(inputs, tmp_path, name, reading, season, line, mase):
    command = ["evaluate", "seasonal-naive", "--benchmark", inputs / name, "--horizon", 4]
    command += ["--season", season, "--out", tmp_path / "o.csv"]
    result = CliRunner().invoke(main, map(str, command + ["--reading", reading] * bool(reading)))
    assert result.exit_code == 0, result.output
    assert line in result.output
    [found] = pd.read_csv(tmp_path / "o.csv")["eval_metrics/MASE[0.5]"]
    assert found == pytest.approx(mase, abs=6e-4)


@pytest.mark.parametrize(
    ("name", "options", "names", "summary"),
    [
        ("one_store.csv", {}, ["Weekly_Sales"], "left out: the column 'Store'"),
        ("xyz.csv", {}, ["x", "y", "z"], "90 values"),
        ("sku_na.csv", {}, ["101", "102"], "M from 2020-01-01"),
        ("stagger_y.csv", {"id_columns": "sensor"}, ["A", "B"], "frequency H"),
        ("yq_dot.csv", {}, ["sales"], "Q from 2000-01-01 to 2009-10-01, with 40 values and 0 "),
        ("name_na_R.csv", {}, ["North", "South"], "to 2024-01-30, with 47 values"),
        ("opening_hours.csv", {}, ["y"], "336 values and 0 missing"),
        ("sales.xlsx", {}, ["north"], "frequency D from 2024-01-01"),
    ],
)
def test_series(inputs, name, options, names, summary):
    data = read_series(inputs / name, options)
    assert list(data.series) == names
    assert summary in data.summary()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sentinel.csv", "-999 occurs 4 times.*`missing`"),
        ("stagger_y.csv", "'sensor' may name series that take turns.*`id_columns`"),
        ("openq.csv", "row 22: a quote opens here and is not closed"),
        ("hash.csv", "row 62: Expected 3 columns, got 4: '#3, Main St"),
        ("100ms.csv", "steps under a second are not supported"),
    ],
)
def test_refusals(inputs, name, message):
    with pytest.raises(MixpickError, match=message):
        read_series(inputs / name)


def test_opening_hours_are_judged(inputs, tmp_path):
    command = ["audit", str(inputs / "opening_hours.csv"), "--out", str(tmp_path)]
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 0, result.output
    assert "judged on 1 window " in result.output
    assert result.output.count("336 values and 0 missing") == 1


@pytest.mark.slow
def test_opening_hours_are_trained_on(inputs, tmp_path):
    for name in ("opening_hours.csv", "opening_hours.yaml"):
        shutil.copy(inputs / name, tmp_path)
    audit = "results/hours/real/audit.json"
    command = [Path(sys.executable).with_name("mixpick"), "run", "opening_hours.yaml", audit, "-c1"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "336 values and 0 missing" in result.stderr
    # A tenth, in whole horizons of 4, is the test period.
    assert json.loads((tmp_path / audit).read_text())["points_used"] == 336 - 36


def test_twelve_thousand_columns(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(inputs / "write_wide.py")
    expected = pd.read_csv("wide12000.csv", index_col=0).astype(float).to_dict("list")
    assert {name: list(x) for name, x in read_series("wide12000.csv").series.items()} == expected
