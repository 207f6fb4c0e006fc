"""A small output of each component, by which a change of its behaviour is noticed."""

import contextlib
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import mixpick
from mixpick.benchmark.held_out import find_cut
from mixpick.benchmark.leaderboard import METRICS
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.corpus.manifest import write_manifest
from mixpick.corpus.real.embedded import sample_embedded
from mixpick.corpus.real.own import sample_own
from mixpick.corpus.real.planning import Request
from mixpick.corpus.real.settings import RealSettings
from mixpick.corpus.shards import open_shard, write_shard
from mixpick.corpus.synthetic import write_windows
from mixpick.files import read_json, write_json
from mixpick.generators.sampling import Sampler
from mixpick.generators.sources import Function
from mixpick.locations import PROJECT
from mixpick.models.forecaster import SamplingForecaster
from mixpick.models.registry import new_trainee
from mixpick.models.settings import SamplingSettings
from mixpick.plugins import load
from mixpick.search.proposal import propose
from mixpick.search.proxy import run_proxy
from mixpick.settings import merge

_OWN = {"network": {"implementation": "examples.patch_mlp:PatchMLP", "context": 32}}
_BUDGET = {"training": {"steps": 6, "batch": 8, "warmup_steps": 2}}
_REAL_FILES = 40, [Path("real.arrow")], Path("audit.json"), Path("windows.parquet")


def output_of(component: str) -> list[float]:
    with contextlib.chdir(PROJECT):
        load(_OWN["network"]["implementation"])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return [float(f"{value:.7g}") for value in np.ravel(_probe(component.split(".")[1:]))]


def _probe(name: list[str]) -> object:
    match name:
        case ["generators", family]:
            return _moments(mixpick.generate(family, 24, length=48, threads=1))
        case ["generators", "augmentations", kind]:
            changed = {"augmentations": {"changed": {"kind": kind, "of": {"sde": 1, "tsi": 2}}}}
            study = mixpick.load_study("paper", changed)
            return _moments(mixpick.generate("changed", 24, length=48, study=study)[:, :30])
        case ["corpus", "synthetic"]:
            own = Function("own", "examples.seasons:profiles", {"periods": [4, 7]})
            write_windows("own.arrow", "own", Sampler(own, 48, 1), 3, 4, 1)
            return _moments(*open_shard("own.arrow").blocks)
        case ["corpus", "real", "own"]:
            request = Request("own", {}, 40, 32, 1, 0.01, True)
            sample_own(_file(), RealSettings().reading, request, {"a": 100}, *_REAL_FILES)
            return _moments(*open_shard("real.arrow").blocks)
        case ["corpus", "real", _]:
            return _embedded_sample()
        case ["training", "loop"]:
            return _losses("own")
        case ["models", kind, "training"]:
            return _losses(kind)
        case ["models", kind, "forecasting"]:
            return _forecasts(kind)
        case ["models", "references", kind]:
            return _reference_forecasts(kind)
        case ["benchmark", "evaluation" | "naive" as part]:
            (row,) = mixpick.evaluate(
                "seasonal-naive" if part == "naive" else _Walk(), _benchmark()
            )
            return [row[metric] for metric in METRICS]
        case ["benchmark", "origins", origin]:
            return _test_windows(origin.replace("_", "-"))
        case ["benchmark", "held_out"]:
            benchmark = mixpick.Benchmark.open(_file(), horizon=7)
            return list(find_cut(mixpick.read_series(_file()), benchmark).values())
        case ["search", "proxy"]:
            return _proxy()
        case ["search", "proposal"]:
            return _proposal()
    raise LookupError(f"mixpick.{'.'.join(name)} has a VERSION, and needs a probe in {__file__}")


def _moments(windows: np.ndarray) -> np.ndarray:
    return np.array([np.nanmean(windows, 1, np.float64), np.nanstd(windows, 1, np.float64)])


def _series(count: int, length: int) -> np.ndarray:
    noise = np.random.default_rng(0).normal(size=(count, length))
    return (20 + 3 * (np.arange(length) % 7 > 4) + noise.cumsum(1) / 3).astype(np.float32)


def _file() -> Path:
    days = pd.date_range("2024-01-01", periods=150, name="date")
    pd.DataFrame(_series(2, 150).T, days, ["a", "b"]).to_csv("series.csv")
    return Path("series.csv")


def _benchmark() -> mixpick.Benchmark:
    series = _series(3, 120)
    series[0, 100] = np.nan
    task = mixpick.Task("toy/D/short", "toy", "D", "short", "Sales", horizon=6, season=7)
    return mixpick.Benchmark.from_series("toy", {task: list(series)})


class _Walk(SamplingForecaster):
    settings, context = SamplingSettings(), 1

    def sample(self, contexts: list[np.ndarray], horizon: int, seed: int) -> np.ndarray:
        steps = np.random.default_rng(seed).normal(size=(len(contexts), 20, horizon))
        return np.nan_to_num(contexts, nan=20)[..., None] + steps.cumsum(-1)


@cache
def _embedded_sample() -> np.ndarray:
    datasets = dict(list(RealSettings(origin="embedded").datasets().items())[:3])
    sample_embedded(Request("embedded", datasets, 40, 32, 1, 0.01, True), *_REAL_FILES)
    return _moments(*open_shard("real.arrow").blocks)


def _settings(kind: str) -> dict:
    """The model's sizes in this file, so that no change of the quick study reaches them."""
    sizes = {
        "own": _OWN,
        "chronos": {
            "network": {"width": 16, "depth": 1, "heads": 2, "head_width": 8, "feed_forward": 16}
            | {"vocabulary": 64, "value_limit": 2, "context": 32, "horizon": 4},
            "training": {"min_past": 8, "initial_scale": 1},
        },
        "moirai": {
            "network": {"width": 64, "depth": 1, "patch_sizes": [8]},
            "training": {"patch_sizes": [8]},
            "forecast": {"context": 32},
        },
        "scout": {"network": {"width": 8, "depth": 1, "heads": 2, "patch": 8, "head_width": 8}},
    }
    return merge(sizes.get(kind, {}), _BUDGET)


def _shards() -> dict[str, list[Path]]:
    for name, windows in zip("ab", np.split(_series(40, 256), 2), strict=True):
        write_shard(f"{name}.arrow", [windows], 256, {})
    return {name: [Path(f"{name}.arrow")] for name in "ab"}


def _losses(kind: str) -> list[float]:
    write_manifest("corpus.json", {"a": 20, "b": 10}, _shards())
    mixpick.train(kind, _settings(kind), "corpus.json", 1, "run", device="cpu")
    return read_json("run/training.json")["loss"]["value"]


def _forecasts(kind: str) -> np.ndarray:
    new_trainee(kind, _settings(kind), seed=1).save(Path("model"))
    contexts = [*_series(2, 61), _series(1, 5)[0]]
    contexts[1][-3] = np.nan
    model = mixpick.load_forecaster("model", _settings(kind).get("forecast"), "cpu")
    return model.predict(contexts, horizon=6, seed=1)[:, ::4].mean(axis=2)


def last_value(contexts: list[np.ndarray], horizon: int) -> np.ndarray:
    return np.array([[context[-1]] * horizon for context in contexts])


def save_random_pipeline(folder: str, kind: str = "bolt") -> str:
    """A tiny Chronos-Bolt or Chronos-2, saved by its own library."""
    import torch
    from chronos.chronos2 import Chronos2CoreConfig, Chronos2Model
    from chronos.chronos_bolt import ChronosBoltModelForForecasting
    from transformers import T5Config

    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    patches = {"context_length": 64, "input_patch_size": 8, "input_patch_stride": 8}
    patches |= {"quantiles": [level / 10 for level in range(1, 10)], "use_reg_token": True}
    if kind == "bolt":
        config = T5Config(**sizes, decoder_start_token_id=0)
        config.chronos_config = patches | {"prediction_length": 8}
        network, pipeline = ChronosBoltModelForForecasting, "ChronosBoltPipeline"
    else:
        config = Chronos2CoreConfig(**sizes)
        config.chronos_config = patches | {"output_patch_size": 8, "max_output_patches": 2}
        network, pipeline = Chronos2Model, "Chronos2Pipeline"
    config.chronos_pipeline_class = pipeline
    model, random = network(config), np.random.default_rng(0)
    for weights in model.parameters():
        weights.data = torch.from_numpy(random.normal(0, 0.3, weights.shape)).float()
    model.save_pretrained(folder)
    return folder


def _reference_forecasts(kind: str) -> np.ndarray:
    names = {"quantiles": "seasonal-quantiles", "classical": "auto-ets"}
    name = save_random_pipeline("bolt") if kind == "pipelines" else names.get(kind)
    model = mixpick.load_forecaster(name or f"{__name__}:last_value", device="cpu")
    model.season = 7
    return model.predict(list(_series(2, 61)), horizon=6)[:, ::4].mean(axis=2)


def _test_windows(origin: str) -> list[float]:
    given: dict[str, dict] = {"own": {"path": str(_file()), "horizon": 7}}
    given["embedded"] = given["embedded-wide"] = {"competition_series": 5}
    settings = BenchmarkSettings.parse({"origin": origin, **given.get(origin, {})})
    if settings.kind.in_place(settings):
        return [sum(getattr(x, key) for x in settings.selected()) for key in ("horizon", "season")]
    benchmark = settings.kind.open(settings)
    tests = map(benchmark.load, benchmark.tasks)
    return [x for test in tests for x in (test.task.season, len(test), np.nanmean(test.labels))]


def _proxy() -> list[float]:
    sizes = {"weights": {"a": 0.75, "b": 0.25}, "counts": {"a": 15, "b": 5}, "seeds": [1, 2]}
    sizes |= {"validation_series": 2, "device": "cpu"}
    run_proxy(
        "own", _settings("own"), _shards(), _benchmark(), "0.json", work=Path("work"), **sizes
    )
    record = read_json("0.json")
    return [*record["weights"].values(), *record["crps"].values()]


def _proposal() -> list[float]:
    proxies = [f"{number}.json" for number in range(8)]
    for path, (a, b, noise) in zip(proxies, np.random.default_rng(0).random((8, 3)), strict=True):
        weights = {"a": a / (a + b), "b": b / (a + b)}
        write_json(
            path, {"weights": weights, "crps": {"task": 2 - weights["a"] ** 0.5 + noise / 9}}
        )
    propose("learned", proxies, ["task"], {"a": 0.4, "b": 0.6}, 0.1, "proposal.json")
    return [read_json("proposal.json")[key] for key in ("explained", "predicted_change")]
