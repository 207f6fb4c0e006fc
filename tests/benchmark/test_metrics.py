import numpy as np
import pandas as pd
import pytest
from gluonts.dataset.split import split
from gluonts.ev import metrics as ev
from gluonts.model import QuantileForecast, SampleForecast, evaluate_forecasts
from hypothesis import given
from hypothesis import strategies as st

from mixpick.benchmark import windows as windows_module
from mixpick.benchmark.evaluation import score_task
from mixpick.benchmark.leaderboard import CRPS, MASE, METRICS
from mixpick.benchmark.metrics import DECILES, LEVELS, summarise
from mixpick.benchmark.naive import forecast_naively, seasonal_naive
from mixpick.benchmark.windows import Windows
from mixpick.errors import MixpickError

START = pd.Period("2000-01-01", "h")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:gluonts")


def gluonts_scores(windows, forecasts):
    """As GIFT-Eval calls it, but in float64, so that the comparison can be tight."""
    dataset = [{"start": START, "target": values.astype(float)} for values in windows.series]
    horizon, count = windows.task.horizon, windows.per_series
    _, template = split(dataset, offset=-horizon * count)
    metrics = [
        *(ev.MSE("mean"), ev.MSE(0.5), ev.MAE(), ev.MASE(), ev.MAPE(), ev.SMAPE(), ev.MSIS()),
        *(ev.RMSE(), ev.NRMSE(), ev.ND(), ev.MeanWeightedSumQuantileLoss(DECILES)),
    ]
    scores = evaluate_forecasts(
        forecasts,
        test_data=template.generate_instances(horizon, windows=count, distance=horizon),
        metrics=metrics,
        axis=None,
        mask_invalid_label=True,
        allow_nan_forecast=False,
        seasonality=windows.task.season,
    )
    assert tuple(scores.columns) == METRICS
    return scores.iloc[0].to_dict()


def our_scores(predictor, windows):
    row = score_task(predictor, windows)["row"]
    return {name: row[name] for name in METRICS}


def awkward_series(random, shortest):
    """Gaps, zeros, a flat series, a blank context and a blank label, at very different scales."""
    lengths = random.integers(shortest, shortest + 40, 12)
    lengths[:2] = shortest, shortest + 1
    series = [
        (random.poisson(2, length) * 10.0 ** random.integers(-2, 5)).astype(np.float32)
        for length in lengths
    ]
    for values in series:
        values[random.random(len(values)) < 0.15] = np.nan
    series[2][:] = 7
    series[3][:-3] = np.nan
    series[4][-6:] = np.nan
    series[5][[1, -2]] = np.inf
    return series


@pytest.mark.parametrize(
    ("samples", "season", "shortest"), [(20, 1, 200), (100, 24, 130), (6, 12, 17), (1, 300, 250)]
)
def test_every_metric_equals_that_of_gluonts(
    make_task, replay, monkeypatch, samples, season, shortest
):
    monkeypatch.setattr(windows_module, "_STEPS_PER_CHUNK", 42)
    monkeypatch.setattr(windows_module, "_POINTS_PER_GROUP", 500)
    random = np.random.default_rng(samples)
    windows = Windows(make_task(6, season), awkward_series(random, shortest))
    paths = random.poisson(1, (len(windows), samples, 6)) * random.normal(size=(1, samples, 6))
    expected = gluonts_scores(windows, [SampleForecast(each, START) for each in paths])
    assert np.isfinite(list(expected.values())).all()
    assert our_scores(replay(paths), windows) == pytest.approx(expected, rel=1e-12)


def test_the_tails_of_seasonal_naive_are_those_that_gluonts_gives_its_deciles(make_task):
    windows = Windows(make_task(6, 4), awkward_series(np.random.default_rng(0), 100))
    [forecast] = forecast_naively(windows)
    keys = [str(level) for level in DECILES] + ["mean"]
    deciles = np.stack([forecast[key] for key in keys], axis=1).astype(float)
    expected = gluonts_scores(windows, [QuantileForecast(each, START, keys) for each in deciles])
    assert our_scores(seasonal_naive(), windows) == pytest.approx(expected, rel=1e-6)


@given(st.integers(1, 200))
def test_a_quantile_is_the_sample_that_gluonts_picks(count):
    samples = np.random.default_rng(count).normal(size=(count, 3))
    ours, theirs = summarise(samples[None]), SampleForecast(samples, START)
    for level in LEVELS:
        np.testing.assert_array_equal(ours[str(level)][0], theirs.quantile(level))


def test_the_median_of_four_samples_is_the_third_and_mase_uses_it(make_task, replay):
    samples = np.array([4.0, 1, 3, 2]).reshape(1, 4, 1)
    forecast = summarise(samples)
    assert [forecast[str(level)].item() for level in DECILES] == [1, 2, 2, 2, 3, 3, 3, 3, 4]
    windows = Windows(make_task(horizon=1), [np.arange(8, dtype=np.float32)])
    assert our_scores(replay(samples), windows)[MASE] == 7 - 3


def test_one_enormous_sample_moves_neither_mase_nor_crps(make_task, replay):
    windows = Windows(make_task(), [np.arange(30, dtype=np.float32)])
    calm = np.tile(np.arange(100.0)[:, None], (1, 1, 4))
    wild = np.where(calm == 99, 1e30, calm)
    before, after = (our_scores(replay(paths), windows) for paths in (calm, wild))
    assert (after[MASE], after[CRPS]) == (before[MASE], before[CRPS])
    assert after[MASE] == 50 - 27.5


def test_huge_values_have_a_finite_score(make_task):
    series = 1e20 * np.random.default_rng(0).normal(size=(2, 100)).astype(np.float32)
    scores = our_scores(seasonal_naive(), Windows(make_task(), list(series)))
    assert np.isfinite(list(scores.values())).all()


def test_mase_is_nan_if_every_series_is_flat(make_task):
    scores = our_scores(seasonal_naive(), Windows(make_task(), [np.full(50, 7, np.float32)]))
    assert np.isnan(scores[MASE])
    assert scores[CRPS] == 0


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_one_bad_sample_is_an_error_even_under_a_missing_label(make_task, replay, value):
    series = np.arange(60, dtype=np.float32).reshape(2, 30)
    series[1, -1] = np.nan
    paths = np.ones((2, 100, 4))
    paths[1, 5, -1] = value
    with pytest.raises(MixpickError, match=r"replay .* toy/H/short \(series 1, window 0\)"):
        score_task(replay(paths), Windows(make_task(), list(series)))
