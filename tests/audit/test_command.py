"""`mixpick audit` on a file with planted answers."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mixpick import generate
from mixpick.cli import main
from mixpick.series.gluonts_folders import open_dataset, write_dataset

LENGTH = 96
HOSTILE = "=<b>時系列&"


def save(path, series, **options):
    days = pd.date_range("2020-01-01", periods=max(map(len, series.values())))
    columns = {name: pd.Series(x, days[: len(x)], float) for name, x in series.items()}
    pd.DataFrame(columns).to_csv(path, index_label="date", **options)
    return path


def audit(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)])


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("audit"), np.random.default_rng(0)
    garch = generate("garch", 40, length=LENGTH, seed=1)
    series = {f"garch{number}": values for number, values in enumerate(garch)}
    tested = random.normal(size=(2, 400)).cumsum(1)
    write_dataset(folder / "gift/us_births/D", "D", {"a": tested[0], "b": tested[1]})
    series |= {
        # Swings that grow by a tenth each step.
        HOSTILE: (-1.1) ** np.arange(LENGTH) * (np.arange(LENGTH) % 3 > 0),
        "twin": 1000 * garch[3] + 5,
        "flat": np.full(LENGTH, 7),
        "stub": np.arange(15),
        "past": tested[0, 100 : 100 + LENGTH],
        "leak": 2 * tested[1, 350 - LENGTH : 350],
    }
    data = save(folder / "mine.csv", series)
    result = audit(data, "--out", folder / "out", "--benchmark", folder / "gift")
    assert result.exit_code == 0, result.output
    return folder / "out", result.output


def test_the_generator_of_the_series_covers_them_and_none_covers_the_odd_one(done):
    out, printed = done
    series = pd.read_csv(out / "series.csv").set_index("Series")
    assert series.filter(like="garch", axis=0)["garch"].mean() >= 0.85
    assert series.loc[["'" + HOSTILE, "flat", "stub"], "Status"].tolist() == [
        "not covered",
        "constant",
        "too short",
    ]
    assert series["Distance"].idxmax() == "'" + HOSTILE
    shares = pd.read_csv(out / "coverage.csv").set_index("Generator")["Covered"]
    assert shares["garch"] == pytest.approx(series["garch"].mean())
    assert shares["garch"] > 0.8 and shares["chaotic"] < 0.1
    assert re.search(f"Not covered: . series: {HOSTILE}", printed)


def test_the_duplicate_and_the_leak_are_named(done):
    out, printed = done
    (twin,) = pd.read_csv(out / "duplicates.csv").to_numpy().tolist()
    assert twin == ["twin", "garch3", LENGTH, 1, 0, 0, pytest.approx(1000), pytest.approx(5, 0.01)]
    found = pd.read_csv(out / "overlap.csv")[["Series", "Repeats", "Its start", "Test points"]]
    # Two windows of 30 cover a tenth of 400 points, so the test period begins at 340.
    assert found.to_numpy().tolist() == [
        ["leak", "us_births/D: b", 254, 10],
        ["past", "us_births/D: a", 100, 0],
    ]
    assert "In its test periods: 1 series: leak." in printed


def test_the_page_stands_alone_and_keeps_names_as_text(done):
    page = (done[0] / "audit.html").read_text(encoding="utf-8")
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    assert "=&lt;b&gt;時系列&amp;" in page and HOSTILE not in page
    assert re.findall(r'<section id="(.*?)"', page) == [
        *("findings", "coverage", "uncovered"),
        *("table-coverage", "table-series", "table-duplicates", "table-overlap"),
    ]


def test_another_file_is_a_benchmark_and_a_second_audit_leaves_nothing_stale(tmp_path):
    walk = np.random.default_rng(0).normal(size=60).cumsum()
    data = save(tmp_path / "a.csv", {"one": walk[:30]})
    other = save(tmp_path / "b.csv", {"x": walk, "y": walk[::-1]}, sep=";", decimal=",")
    options = ["--benchmark", other, "--benchmark-reading", "value_columns=x,y"]
    assert "In b.csv: 1 series: one." in audit(data, "--out", tmp_path, *options).output
    assert pd.read_csv(tmp_path / "overlap.csv")["Repeats"].tolist() == ["x"]
    assert "Not checked" in audit(data, "--out", tmp_path).output
    assert not (tmp_path / "overlap.csv").exists()


def test_series_that_cannot_be_judged_still_get_a_page(tmp_path):
    result = audit(save(tmp_path / "a.csv", {"stub": np.arange(9)}), "--out", tmp_path / "out")
    assert "not judged: 1 series: stub." in result.output
    assert "Coverage:" not in result.output and (tmp_path / "out/audit.html").exists()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("series.csv", [], "would overwrite"),
        ("a.csv", ["--reading", "dayfirst=true"], "'day_first'"),
        ("a.csv", ["--benchmark-reading", "freq=D"], "needs a --benchmark"),
        ("a.csv", ["--benchmark", "."], "holds no data set of GIFT-Eval"),
    ],
)
def test_bad_arguments_are_refused_and_nothing_is_written(
    tmp_path, monkeypatch, name, options, message
):
    monkeypatch.chdir(tmp_path)
    before = save(tmp_path / name, {"one": np.arange(30)}).read_bytes()
    result = audit(name, "--out", ".", *options)
    assert result.exit_code == 1 and message in result.output
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_series_of_gift_eval_is_found_there(reference_data, tmp_path):
    sample = reference_data("MIXPICK_TEST_GIFT_EVAL")
    file = next(open_dataset(sample / "hospital"))
    series = {"mine": file.variates(5)[0] / 7, "noise": np.random.default_rng(0).poisson(9, 84)}
    audit(save(tmp_path / "a.csv", series), "--out", tmp_path, "--benchmark", sample)
    found = pd.read_csv(tmp_path / "overlap.csv")[["Series", "Repeats", "Test points"]]
    assert found.to_numpy().tolist() == [["mine", f"hospital: {file.ids[5]}", 12]]
