"""Each reference against its own library or a plain formula, and `evaluate` beside them."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from component_probes import save_random_pipeline

import mixpick
from mixpick import MixpickError
from mixpick.benchmark.leaderboard import CRPS, MASE, read_results
from mixpick.benchmark.references import by_name
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.cli import main
from mixpick.files import read_json

LEVELS = np.arange(1, 10) / 10
CODE = """
import numpy as np
calls = []
def last_week(contexts, horizon, season):
    calls.append(horizon)
    return [np.resize(context[-season:], horizon) for context in contexts]
class Level:
    def predict(self, contexts, horizon):
        deciles = [np.quantile(x, np.arange(1, 10) / 10) for x in contexts]
        return np.array(deciles)[..., None] + np.zeros(horizon)
def flat(contexts, horizon):
    return np.zeros(horizon)
def lonely(contexts):
    return 0
"""


def weekly(count=3, length=120, seed=0):
    noise = np.random.default_rng(seed).normal(size=(count, length))
    return 50 + 10 * (np.arange(length) % 7 > 4) + 2 * noise


def seasonal(name, season=7):
    model = mixpick.load_forecaster(name, device="cpu")
    model.season = season
    return model


def run(*words):
    done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    return done.output


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "rivals", raising=False)
    (tmp_path / "rivals.py").write_text(CODE)
    days = pd.date_range("2024-01-01", periods=400, name="date")
    pd.DataFrame(weekly(6, 400).T, days, list("abcdef")).to_csv("sales.csv")
    return tmp_path


def test_seasonal_quantiles_are_numpys_of_the_same_weekday():
    series = weekly()
    series[0, [-1, -9, -30]] = np.nan
    expected = np.nanquantile(series[:, -56:].reshape(3, 8, 7), LEVELS, axis=1).swapaxes(0, 1)
    found = seasonal("seasonal-quantiles").predict(list(series), 10)
    np.testing.assert_allclose(found, expected[..., np.arange(10) % 7])


def test_a_weekday_that_was_never_seen_gets_the_quantiles_of_all_days():
    found = seasonal("seasonal-quantiles").predict([np.array([1.0, 2, 6]), np.array([np.nan])], 7)
    np.testing.assert_allclose(found[0, :, 0], np.quantile([1, 2, 6], LEVELS))
    assert found[0, 4, 4:].tolist() == [1, 2, 6]
    assert not found[1].any()


def test_seasonal_naive_forecasts_as_statsforecasts():
    models = pytest.importorskip("statsforecast.models")
    (series,), (found,) = weekly(1), seasonal("seasonal-naive").predict(list(weekly(1)), 16)
    theirs = models.SeasonalNaive(7).forecast(series, 16, level=[80])
    np.testing.assert_allclose(found[[0, 4, 8]], [theirs[x] for x in ("lo-80", "mean", "hi-80")])


@pytest.mark.parametrize(
    ("name", "theirs"), [("auto-ets", "AutoETS"), ("auto-arima", "AutoARIMA"), ("theta", "Theta")]
)
def test_a_classical_model_gives_its_librarys_intervals_and_survives_any_context(name, theirs):
    models, (series,) = pytest.importorskip("statsforecast.models"), weekly(1, 40)
    awkward = [np.array([3.0]), np.full(9, np.nan), np.full(20, 2.0), np.array([1, np.nan, 2, 4])]
    found = seasonal(name).predict([series, *awkward], 5)
    expected = getattr(models, theirs)(season_length=7).forecast(series, 5, level=[40, 80])
    keys = "lo-80", "lo-40", "mean", "hi-40", "hi-80"
    np.testing.assert_allclose(found[0, ::2], [expected[key] for key in keys])
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found[[1, 3], 4].T, [[3, 2]] * 5, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bolt", "2"])
def test_a_public_chronos_forecasts_as_its_pipeline(kind, tmp_path):
    chronos, torch = pytest.importorskip("chronos"), pytest.importorskip("torch")
    folder, contexts = save_random_pipeline(str(tmp_path), kind), [*weekly(2), weekly(1, 20)[0]]
    found = mixpick.load_forecaster(folder, device="cpu").predict(contexts, 6)
    pipeline = chronos.BaseChronosPipeline.from_pretrained(folder)
    for ours, context in zip(found, contexts, strict=True):
        theirs = pipeline.predict([torch.tensor(context, dtype=torch.float32)], prediction_length=6)
        np.testing.assert_allclose(ours, theirs[0].reshape(9, 6), rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [
        ("theta", "statsforecast.models", "statsforecast"),
        ("amazon/chronos-bolt-tiny", "chronos", "chronos-forecasting"),
    ],
)
def test_a_missing_extra_gets_the_install_command(name, module, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MixpickError, match=f"`pip install {package}`"):
        mixpick.load_forecaster(name, device="cpu")


def test_a_users_function_may_give_points_or_deciles(here):
    series = list(weekly())
    points = seasonal("rivals:last_week").predict(series, 7)
    assert (points == np.array(series)[:, None, -7:]).all()
    deciles = mixpick.load_forecaster("rivals:Level").predict(series, 2)
    np.testing.assert_allclose(deciles[..., 1], np.quantile(series, LEVELS, axis=1).T)
    with pytest.raises(MixpickError, match=r"\(3, 9, 4\), or point forecasts of shape \(3, 4\)"):
        mixpick.load_forecaster("rivals:flat").predict(series, 4)
    with pytest.raises(MixpickError, match=r"function of \(contexts, horizon\)"):
        mixpick.load_forecaster("rivals:lonely")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("autoets", "nearest valid one is 'auto-ets'"),
        ("my-run/model", "not a model folder"),
        ("rivals:last_wek", "nearest valid one is 'last_week'"),
        ("scores.csv", "on GIFT-Eval only"),
    ],
)
def test_a_study_refuses_a_wrong_reference_at_once(here, name, message):
    with pytest.raises(MixpickError, match=message):
        mixpick.load_study("quick", {"benchmark": {"references": [name]}})


def test_own_data_get_seasonal_quantiles_unless_that_is_null(here):
    def scored(**more):
        own = {"origin": "own", "path": "sales.csv", "horizon": 7}
        return list(BenchmarkSettings.parse(own | more).scored_references)

    assert scored(references=["scout", "seasonal-naive"]) == ["seasonal-quantiles", "scout"]
    assert scored(references={"seasonal-quantiles": None, "ets": "auto-ets"}) == ["ets"]
    assert not BenchmarkSettings.parse({"origin": "embedded"}).scored_references
    assert list(by_name(["a/model", "b/a/model", "../$(x)/all_results.csv"])) == ["a", "a-2", "x"]
    assert list(by_name(["results/a/runs/moirai/real/seed42/model"])) == ["moirai-real-seed42"]


def test_a_study_adds_to_and_removes_from_the_references_that_it_inherits(here):
    (here / "a.yaml").write_text("name: a\nextends: quick\nbenchmark: {references: [scout, theta]}")

    def scored(references):
        study = mixpick.load_study("a.yaml", {"benchmark": {"references": references}})
        return list(study.benchmark.scored_references)

    assert scored({"theta": None, "auto": "auto-ets"}) == ["scout", "auto"]
    assert scored(["auto-ets"]) == ["auto-ets"]
    with pytest.raises(MixpickError, match="the name 'real' is already taken"):
        scored({"real": "theta"})


def test_the_parts_of_a_task_are_each_windows_share_of_its_errors(tmp_path):
    series, task = weekly(2, 100), mixpick.Task("a/D/short", "a", "D", "short", "x", 5, 7)
    series[1, -2] = np.nan
    benchmark = mixpick.Benchmark.from_series("mine", {task: list(series)})
    mixpick.evaluate("seasonal-quantiles", benchmark, details=tmp_path / "details.json")
    crps, mase = np.zeros((2, 2, 2))
    for (row, back), _ in np.ndenumerate(crps):
        past, future = np.split(series[row, : 100 - 5 * back], [-5])
        errors = future - seasonal("seasonal-quantiles").predict([past], 5)[0]
        crps[row, back] = np.nansum(np.maximum(LEVELS * errors.T, (LEVELS - 1) * errors.T))
        mase[row, back] = np.nansum(abs(errors[4])) / abs(past[7:] - past[:-7]).mean()
    parts = read_json(tmp_path / "details.json")["parts"]
    np.testing.assert_allclose([parts["CRPS"], parts["MASE"]], [x / x.sum() for x in (crps, mase)])


def test_evaluate_says_so_if_the_model_loses_to_a_line_of_numpy(here):
    options = "--benchmark", "sales.csv", "--horizon", 7, "--out", "out.csv"
    said = run("evaluate", "rivals:Level", *options, "--reference", "rivals:last_week")
    assert "rivals:Level loses to the best reference, seasonal-quantiles." in said
    low, high = re.search(r"Its CRPS is .* higher .* interval: \+(\S+)% to \+(\S+)%", said).groups()
    ours = read_results("out.csv")[CRPS].item()
    theirs = read_results("out.csv.references/seasonal-quantiles.csv")[CRPS].item()
    assert float(low) < 100 * (ours / theirs - 1) < float(high)
    assert re.findall(r"^(\S+(?: naive)?) +\d\.\d{3} ", said, re.M)[0] == "seasonal-quantiles"
    assert run("evaluate", "rivals:Level", *options, "--reference", "rivals:last_week") == said
    assert sys.modules["rivals"].calls == [7]
    assert "beats the best reference, seasonal naive" in run(
        "evaluate", "seasonal-quantiles", *options
    )


def test_a_leaderboards_file_is_a_reference_on_the_tasks_that_are_scored(gift_eval, tmp_path):
    options = "--benchmark", gift_eval, "--task", "saugeen", "--task", "us_births"
    mixpick.evaluate("seasonal-naive", mixpick.Benchmark.open(gift_eval), tmp_path / "all.csv")
    table = pd.read_csv(tmp_path / "all.csv")
    table[[f"eval_metrics/{CRPS}", f"eval_metrics/{MASE}"]] *= [0.25, 4]
    table.to_csv(tmp_path / "rival.csv", index=False)
    words = "evaluate", "seasonal-naive", *options, "--out", tmp_path / "out.csv", "--reference"
    assert re.search(r"^rival +0\.250 +4\.000", run(*words, tmp_path / "rival.csv"), re.M)
    table[~table["dataset"].str.startswith("saugeen/W")].to_csv(tmp_path / "part.csv", index=False)
    assert "no positive CRPS and MASE for 1 task: saugeen/W" in run(*words, tmp_path / "part.csv")
