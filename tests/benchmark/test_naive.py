import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixpick.benchmark.leaderboard import CRPS, MASE, METRICS, read_results
from mixpick.benchmark.naive import forecast_naively
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.benchmark.tasks import all_tasks
from mixpick.benchmark.windows import Windows, load_windows
from mixpick.report.evaluate_command import evaluate_command


@pytest.fixture(scope="module")
def results(gift_eval, tmp_path_factory):
    out = tmp_path_factory.mktemp("naive") / "all_results.csv"
    evaluate_command("seasonal-naive", gift_eval, out)
    return read_results(out)


def test_mase_and_crps_are_the_leaderboards(results, gift_eval):
    expected = pd.read_csv(gift_eval / "expected.csv", index_col="task")
    assert sorted(results.index) == sorted(expected.index)
    np.testing.assert_allclose(results.loc[expected.index, [MASE, CRPS]], expected, rtol=1e-6)


def test_every_column_is_that_of_the_published_baseline(results, reference_data):
    folder = reference_data("MIXPICK_TEST_PUBLISHED") / "results/tstr/seasonal_naive"
    expected = read_results(folder / "all_results.csv").loc[results.index]
    for metric in METRICS:
        np.testing.assert_allclose(results[metric], expected[metric], rtol=1e-6, err_msg=metric)
    for column in ("domain", "num_variates"):
        assert results[column].tolist() == expected[column].tolist()


def test_a_worked_example(make_task):
    series = np.array([np.nan, 1, 4, np.nan, 6, 0, 0, 0], np.float32)
    [forecast] = forecast_naively(Windows(make_task(horizon=3, season=2), [series]))
    # Filled, the context is 1 1 4 4 6, and its seasonal changes are 3 3 2.
    spread = np.sqrt(22 / 3 * np.array([1, 1, 2]))
    np.testing.assert_array_equal(forecast["0.5"], [[4, 6, 4]])
    np.testing.assert_allclose(forecast["0.9"][0], [4, 6, 4] + 1.2815515655 * spread)


def test_a_context_shorter_than_the_season_repeats_its_last_value(make_task):
    series = np.array([1, 2, 3, 0, 0, 0, 0], np.float32)
    [forecast] = forecast_naively(Windows(make_task(season=12), [series]))
    np.testing.assert_array_equal(forecast["mean"], [[3, 3, 3, 3]])


@given(st.integers(0, 2), st.sampled_from([1, 5, 200]), st.integers(0, 120), st.integers(0, 99))
def test_changing_the_future_changes_no_forecast_or_scale(make_task, window, season, blank, seed):
    random = np.random.default_rng(seed)
    series = random.normal(size=(2, 120)).astype(np.float32)
    series[random.random(series.shape) < 0.2] = np.nan
    series[0, :blank] = np.nan
    before = Windows(make_task(season=season), list(series))
    changed = series.copy()
    changed[:, before.cuts[0, window] :] = 1000
    after = Windows(before.task, list(changed))
    earlier = np.tile(np.arange(3) <= window, 2)
    [old], [new] = forecast_naively(before), forecast_naively(after)
    for name in old:
        assert np.isfinite(old[name]).all()
        np.testing.assert_array_equal(old[name][earlier], new[name][earlier])
    np.testing.assert_array_equal(before.mean_change(1)[earlier], after.mean_change(1)[earlier])


# Series, shortest length, horizon and windows.
EMBEDDED = {
    "births/D/short": (1, 7305, 30, 20),
    "births/W/short": (1, 1043, 8, 14),
    "births/M/short": (1, 240, 12, 2),
    "taylor/30T/medium": (1, 4032, 480, 1),
    "us_gasoline/W/short": (1, 1355, 8, 17),
    "bank_calls/5T/long": (1, 27716, 720, 4),
    "hyndsight/D/short": (1, 365, 30, 2),
    "flights/H/short": (3, 8760, 48, 19),
    "nox/H/short": (1, 8591, 48, 18),
    "melbourne_temperature/D/short": (1, 3650, 30, 13),
    "texas_housing/M/short": (26, 187, 12, 2),
    "hotel_arrivals/D/short": (1, 426, 30, 2),
    "m3_yearly/A/short": (645, 20, 6, 1),
    "tourism_yearly/A/short": (518, 11, 4, 1),
}


def test_the_embedded_benchmark_has_its_shapes_and_the_births_of_gift_eval(tmp_path):
    tasks = {task.key: task for task in all_tasks("embedded")}
    settings = BenchmarkSettings(origin="embedded", tasks=list(tasks))
    settings.kind.prepare(settings, tmp_path / "data", tmp_path / "record.json")
    loaded = {key: load_windows(task, tmp_path / "data") for key, task in tasks.items()}
    assert {
        key: (len(each.series), min(map(len, each.series)), each.task.horizon, each.per_series)
        for key, each in loaded.items()
        if key in EMBEDDED
    } == EMBEDDED
    assert sum(len(each) for each in loaded.values() if each.task.competition) == 4140
    assert np.isnan(loaded["nox/H/short"].series[0]).sum() == 503
    assert np.sum(loaded["flights/H/short"].series) == 336_776 - 8255  # Less those cancelled.
    summary = evaluate_command("seasonal-naive", tmp_path / "data", tmp_path / "out.csv")
    assert "all 26 tasks of the embedded benchmark" in summary
    results = read_results(tmp_path / "out.csv")
    assert (results[[MASE, CRPS]] > 0).all(axis=None)
    births = results.loc[[f"births/{freq}/short" for freq in "DWM"], MASE]
    np.testing.assert_allclose(births, [1.864839, 1.563420, 0.760531], rtol=1e-6)


def test_a_sample_of_a_competition_is_the_same_whatever_else_is_selected(tmp_path):
    [task] = [task for task in all_tasks("embedded") if task.folder == "m3_yearly"]
    samples = []
    for name, keys in {"alone": [task.key], "both": ["m3_monthly", task.key]}.items():
        settings = BenchmarkSettings(origin="embedded", tasks=keys, competition_series=50)
        settings.kind.prepare(settings, tmp_path / name, tmp_path / "record.json")
        samples.append(load_windows(task, tmp_path / name))
    assert len(samples[0]) == 50
    assert samples[0].fingerprint() == samples[1].fingerprint()
