"""`mixpick forecast`: its files, its plot, and the weights that it uses by default."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import mixpick
from mixpick.cli import main
from mixpick.files import read_json
from mixpick.models.registry import SHIPPED_FOLDER
from mixpick.study.recipes import Recipes

WEEK = np.array([100, 110, 105, 120, 150, 60, 40.0])


def forecast(*words, model="seasonal-naive"):
    done = CliRunner().invoke(main, ["forecast", *map(str, words), "--model", model])
    return done.output if done.exit_code else None


@pytest.fixture
def sales(long_table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    noise = np.random.default_rng(0).normal(size=140)
    names = ["007", "=1+1", "Zürich, $x$"]
    table = long_table({name: np.tile(WEEK, 20) * n + noise for n, name in enumerate(names, 1)})
    table.to_csv("sales.csv", index=False)
    return table


def test_the_shipped_weights_continue_a_week_by_default(sales):
    found = mixpick.forecast(sales, 14)
    np.testing.assert_allclose(found["0.5"], np.outer([1, 2, 3], np.tile(WEEK, 2)).ravel(), atol=3)
    assert (found["0.9"] - found["0.1"]).between(1.5, 12).all()


def test_the_shipped_weights_are_those_of_the_shipped_study():
    study, record = mixpick.load_study("scout"), read_json(SHIPPED_FOLDER.parent / "training.json")
    settings = study.model("scout").plain()
    assert record["settings"] == {key: settings[key] for key in ("network", "training")}
    assert (record["corpus"], record["corpus_windows"]) == ("mixplus", study.windows)
    assert mixpick.load_forecaster("scout").settings.plain() == settings["forecast"]
    assert not Recipes(study).holds_real(study.counts("mixplus"))
    assert sum(file.stat().st_size for file in SHIPPED_FOLDER.iterdir()) < 5e6


def test_csv_and_parquet_hold_the_same_forecasts_and_no_formula(sales, tmp_path):
    assert not forecast("sales.csv", "--horizon", 7, "--out", "out.CSV")
    assert not forecast("sales.csv", "--horizon", 7, "--out", "deep/out.parquet")
    text, exact = (
        pd.read_csv("out.CSV", dtype={"unique_id": str}),
        pd.read_parquet("deep/out.parquet"),
    )
    assert (tmp_path / "out.CSV").read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(text) == ["unique_id", "ds", *(f"0.{n}" for n in range(1, 10))]
    assert text["unique_id"].unique().tolist() == ["007", "'=1+1", "Zürich, $x$"]
    assert exact["unique_id"].unique().tolist() == ["007", "=1+1", "Zürich, $x$"]
    assert text["ds"][:2].tolist() == ["2020-05-20", "2020-05-21"]
    pd.testing.assert_frame_equal(text.iloc[:, 2:], exact.iloc[:, 2:])
    np.testing.assert_allclose(exact["0.5"], sales.groupby("unique_id").tail(7)["y"])


def test_every_name_is_text_in_a_workbook(sales):
    found = mixpick.forecast(sales, 2, "seasonal-naive", out="out.xlsx")
    header, *rows = openpyxl.load_workbook("out.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == list(found)
    assert [(row[0].data_type, row[0].value) for row in rows] == [
        ("s", x) for x in found["unique_id"]
    ]
    assert [row[1].value for row in rows] == list(found["ds"])
    np.testing.assert_allclose(
        [[cell.value for cell in row[2:]] for row in rows], found.iloc[:, 2:]
    )


def test_the_csv_tells_apart_the_hour_that_repeats(tmp_path):
    times = pd.date_range("2024-10-25", periods=54, freq="h", tz="Europe/Berlin")
    table = pd.DataFrame({"ds": times[:48], "y": np.arange(48)})
    mixpick.forecast(table, 6, "seasonal-quantiles", out=tmp_path / "out.csv")
    assert list(pd.to_datetime(pd.read_csv(tmp_path / "out.csv")["ds"], utc=True)) == list(
        times[48:]
    )


@pytest.mark.parametrize("alias", ["B", "ME", "6h", "YS"])
def test_the_plot_dates_the_past_and_the_forecast(alias, tmp_path, monkeypatch):
    times, drawn, save = pd.date_range("1960-01-01", periods=64, freq=alias), [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda x, *a, **k: (drawn.append(x), save(x, *a, **k)))
    table = pd.DataFrame({"ds": times[:60], "y": np.arange(60.0)})
    found = mixpick.forecast(table, 4, "seasonal-quantiles", plot=tmp_path / "plot.svg")
    past, future = drawn[0].axes[0].lines
    assert list(past.get_xdata()) == list(times[12:60])
    assert list(past.get_ydata()) == list(range(12, 60))
    assert list(future.get_xdata()) == list(times[60:])
    assert list(future.get_ydata()) == list(found["0.5"])
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_a_mistake_is_named_and_nothing_is_written(sales, tmp_path):
    words = "sales.csv", "--horizon", 7, "--out"
    assert "must end in .csv, .xlsx or .parquet" in forecast(*words, "out.json")
    assert "would overwrite sales.csv" in forecast(*words, "sales.csv")
    assert "must end in .png, .pdf or .svg" in forecast(*words, "out.csv", "--plot", "plot.gif")
    assert "nearest valid one is 'scout'" in forecast(*words, "out.csv", model="scot")
    assert "takes no season" in forecast(*words, "out.csv", "--season", 7, model="scout")
    assert "season must be from 1 to 140" in forecast(*words, "out.csv", "--season", 365)
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]
