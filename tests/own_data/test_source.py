"""Real windows from a user's file: short series, and no leak of the benchmark's test period."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mixpick import Benchmark, Task
from mixpick.benchmark.held_out import find_cut
from mixpick.corpus.real.embedded import all_series, load_series, sample_embedded
from mixpick.corpus.real.planning import Request
from mixpick.corpus.real.pools import catalogue
from mixpick.errors import MixpickError
from mixpick.series.reading import OwnData

# At a horizon of 10, two test windows cover a tenth of each.
LENGTHS, TESTED = {"a": 150, "b": 200, "c": 180}, 20
CUTS = {name: length - TESTED for name, length in LENGTHS.items()}


def walks(lengths, seed=0):
    random = np.random.default_rng(seed)
    return {name: random.normal(size=n).cumsum().astype(np.float32) for name, n in lengths.items()}


def test_a_few_hundred_short_series_give_the_quick_study_its_windows(sample, long_table):
    series = walks({f"s{n}": 60 + n % 40 for n in range(300)} | {"tiny": 15})
    real = sample(long_table(series), windows=20_000, length=256)
    assert len(np.unique(np.nan_to_num(real.windows), axis=0)) == 20_000
    assert (real.audit["different_windows"], real.audit["series_too_short"]) == (20_000, ["tiny"])
    assert real.audit["datasets"][0]["short"] == 20_000
    assert real.provenance["series"][:5000].nunique() == 300
    for window, row in zip(real.windows[:500], real.provenance.itertuples(), strict=False):
        stretch = series[row.series][row.offset :][: row.valid_length]
        np.testing.assert_array_equal(window, [*stretch, *[np.nan] * (256 - len(stretch))])


def test_windows_repeat_only_when_nothing_else_is_left(sample, long_table, caplog):
    real = sample(long_table(walks({"a": 16, "b": 34})), windows=100)
    assert real.audit["different_windows"] == 1 + (1 + 2 + 3)
    assert "Only 7 of the 100 windows differ" in caplog.text


def test_windows_overlap_only_if_they_must_and_may(sample, long_table):
    table = long_table({"a": np.arange(700), "b": 1000 + np.arange(20)})
    real = sample(table, windows=11)
    values = real.windows[np.isfinite(real.windows)]
    assert len(set(values)) == len(values) == 10 * 64 + 20
    assert not real.audit["overlapping"]
    with pytest.raises(MixpickError, match=r"supplies 11 non-overlapping.*real\.overlap"):
        sample(table, windows=12, overlap=False)
    with pytest.raises(MixpickError, match="has the 16 values"):
        sample(table[:15])


def test_short_gaps_take_the_value_before_and_long_ones_split_the_series(sample, long_table):
    values = np.arange(100.0)
    values[5:7] = values[20:60] = np.nan
    real = sample(long_table({"a": values}), windows=2)
    found = sorted(window[np.isfinite(window)].tolist() for window in real.windows)
    assert found == [[0, 1, 2, 3, 4, 4, 4, *range(7, 20)], list(range(60, 100))]


def as_parquet(table, folder):
    table.pivot(index="ds", columns="unique_id", values="y").to_parquet(folder / "wide.parquet")
    return folder / "wide.parquet"


def as_nameless_arrow(table, folder):
    targets = [rows["y"].to_numpy() for _, rows in table.groupby("unique_id")]
    content = pa.table({"target": targets, "freq": ["D"] * len(targets)})
    with pa.ipc.new_stream(folder / "list.arrow", content.schema) as writer:
        writer.write_table(content)
    return folder / "list.arrow"


def as_superset(table, folder):
    """Other names and dates, a longer past and future, and one more series."""
    parts = []
    for name, rows in [*table.groupby("unique_id"), ("d", table[:0])]:
        y = np.concatenate([np.arange(30) + 0.5, rows["y"], np.arange(40) + 0.25])
        days = pd.date_range("1990-01-01", periods=len(y))
        parts.append(pd.DataFrame({"item_id": name.upper(), "timestamp": days, "target": y}))
    return pd.concat(parts)


COPIES = {
    "the same table": (lambda table, folder: table, "abc", 0),
    "wide Parquet": (as_parquet, "abc", 0),
    "Arrow without names": (as_nameless_arrow, "012", 0),
    "other units": (lambda table, folder: table.assign(y=table["y"] * 1.1), "abc", 0),
    "a renamed superset": (as_superset, "ABC", 30),
}


@pytest.mark.parametrize("copy", COPIES)
def test_another_future_changes_no_window(sample, long_table, tmp_path, copy):
    convert, names, earlier = COPIES[copy]
    series = walks(LENGTHS)
    series["b"][CUTS["b"] - 3 : CUTS["b"] + 2] = np.nan  # A gap that the future could fill.
    other = {
        name: np.concatenate([values[:-TESTED], 1e6 + np.arange(TESTED, dtype=np.float32)])
        for name, values in series.items()
    }
    first, *others = (
        sample(convert(long_table(source), tmp_path), long_table(benchmark), windows=2000)
        for source, benchmark in [(series, series), (other, other), (other, series)]
    )
    for real in others:
        np.testing.assert_array_equal(real.windows, first.windows)
    # Nor is more withheld than the test period.
    ends = [earlier + cut for cut in (CUTS["a"], CUTS["b"] - 3, CUTS["c"])]
    assert [first.ends[name] for name in names] == ends
    assert first.audit["series_ended_before_tests"] == 3


def test_a_copy_that_begins_in_the_test_period_is_left_out(sample, long_table):
    series = walks(LENGTHS)
    source = {"late": series["a"][-18:], **walks({"other": 100}, seed=1)}
    assert sample(long_table(source), long_table(series)).ends == {"other": 100}


def test_monthly_totals_end_before_a_daily_test_period(sample, long_table):
    daily = long_table(walks({"a": 1000}))
    monthly = daily.set_index("ds")["y"].resample("MS").sum().reset_index().assign(unique_id="a")
    assert daily["ds"][900] == pd.Timestamp("2022-06-19")
    assert sample(monthly, daily).ends == {"a": 2 * 12 + 5}


def test_the_embedded_pool_keeps_clear_of_a_users_benchmark(tmp_path):
    [sunspots] = load_series(catalogue("embedded")["sunspots"]).values()
    task = Task("sun/M/h100", "sun", "M", "h100", "Nature", horizon=100, season=12)
    benchmark = Benchmark.from_series("sun", {task: [sunspots[1000:2000]]})
    request = Request("embedded", {"sunspots": "Nature"}, 1500, 64, 42, 0.01, True)
    outputs = ([tmp_path / "0.arrow"], tmp_path / "audit.json", tmp_path / "windows.parquet")
    cut = find_cut(OwnData("", all_series(request.datasets)), benchmark)
    sample_embedded(request, 1500, *outputs, cut)
    assert 1890 < pd.read_parquet(outputs[-1])["offset"].max() + 64 <= 1900
