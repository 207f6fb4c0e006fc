"""`mixpick evaluate`: one model on a benchmark's folder or a user's file, outside any study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from mixpick.benchmark import naive
from mixpick.benchmark.evaluation import Benchmark, Predictor, evaluate, score_task
from mixpick.benchmark.leaderboard import CRPS, MASE, TASK
from mixpick.benchmark.tasks import TABLES, Task, all_tasks, select
from mixpick.benchmark.trained import trained_model
from mixpick.corpus.own.settings import ReadingOptions
from mixpick.errors import MixpickError
from mixpick.files import read_json
from mixpick.fingerprints import code_version, digest
from mixpick.models.registry import MODELS, modules_of

_TITLES = {"gift-eval": "GIFT-Eval", "embedded": "the embedded benchmark"}


def evaluate_command(
    model: str,
    benchmark: Path,
    out: Path,
    *,
    horizon: int | None = None,
    season: int | None = None,
    reading: Mapping[str, Any] | None = None,
    tasks: Sequence[str] | None = None,
    domains: Sequence[str] | None = None,
    terms: Sequence[str] | None = None,
    forecast: Mapping[str, Any] | None = None,
    seed: int = 42,
    device: str = "auto",
) -> str:
    """Score a model folder or `seasonal-naive`, write `out`, and return a summary to print."""
    if out.is_dir():
        raise MixpickError(f"{out} is a folder: name a CSV file for the results")
    if model == naive.NAME and forecast:
        raise MixpickError(f"{model} takes no forecast settings, got {', '.join(forecast)}")
    if model != naive.NAME and not Path(model).is_dir():
        raise MixpickError(f"{model} is neither a model folder nor {naive.NAME!r}")
    if benchmark.is_file():
        if tasks or domains or terms:
            raise MixpickError(f"{benchmark} is one task: leave out --task, --domain and --term")
        if out.exists() and out.samefile(benchmark):
            raise MixpickError(f"the results would overwrite {benchmark}: name another --out")
        chosen = _open_file(benchmark, horizon, season, reading or {})
    elif horizon or season or reading:
        raise MixpickError(f"{benchmark} is not a file of series: GIFT-Eval sets its own horizons")
    else:
        chosen = open_benchmark(benchmark, tasks or None, domains or None, terms or None)
    baseline = naive.seasonal_naive()
    if model == naive.NAME:
        rows = evaluate(baseline, chosen, out)
        return _summary(chosen, rows, rows)
    predictor = _trained(model, forecast or {}, seed, device)
    rows = evaluate(predictor, chosen, out)
    units = [score_task(baseline, chosen.load(task))["row"] for task in chosen.tasks]
    used = {"context": predictor.context, **predictor.settings, "seed": seed}
    settings = ", ".join(f"{key}={value}" for key, value in used.items())
    return f"Forecast with {settings}.\n{_summary(chosen, rows, units)}"


def _open_file(
    path: Path, horizon: int | None, season: int | None, reading: Mapping[str, Any]
) -> Benchmark:
    from mixpick.benchmark.own import read_benchmark  # It loads pandas.

    if not horizon:
        raise MixpickError(f"{path} is a file of series, so it needs --horizon")
    own = read_benchmark(path, horizon, ReadingOptions.parse(reading), season)
    return Benchmark(own.name, [own.windows.task], lambda task: own.windows)


def open_benchmark(
    path: Path,
    names: Sequence[str] | None,
    domains: Sequence[str] | None,
    terms: Sequence[str] | None,
) -> Benchmark:
    """The selected tasks that `path` holds. Those that are asked for by name must be there."""

    def is_there(task: Task) -> bool:
        return (path / task.folder).is_dir()

    if not path.is_dir():
        raise MixpickError(f"the benchmark {path} is not a folder")
    origin = next((name for name in TABLES if any(map(is_there, all_tasks(name)))), None)
    if origin is None:
        raise MixpickError(
            f"{path} holds no data set of GIFT-Eval: expected folders such as m4_weekly or ett1/H"
        )
    selected = select(all_tasks(origin), names, domains, terms)
    present = [task for task in selected if is_there(task)]
    if not present or (names and present != selected):
        absent = dict.fromkeys(task.folder for task in selected if task not in present)
        raise MixpickError(f"{path} lacks the selected data: {', '.join(absent)}")
    return Benchmark.in_folder(origin, present, path)


def _trained(folder: str, forecast: Mapping[str, Any], seed: int, device: str) -> Predictor:
    # Loading comes first, because it checks the config.json that names a user's own code.
    predictor = trained_model(folder, folder, forecast, seed, device, code=None)
    network = read_json(Path(folder, "config.json"))
    modules = [module for model in MODELS for module in modules_of(model, network, "forecasting")]
    code = code_version(trained_model.__module__, *modules)
    return replace(predictor, identity=digest(predictor.identity, code))


def _summary(
    benchmark: Benchmark, rows: Sequence[Mapping[str, Any]], baseline: Sequence[Mapping[str, Any]]
) -> str:
    title = _TITLES.get(benchmark.name)
    if title is None:
        lines = [f"Scored {benchmark.name}."]
    elif len(rows) == (whole := len(all_tasks(benchmark.name))):
        lines = [f"Scored all {whole} tasks of {title}."]
    else:
        lines = [
            f"Scored only {len(rows)} of the {whole} tasks of {title}. "
            "These means are not comparable with those of the whole."
        ]
    for name, metric in (("CRPS", CRPS), ("MASE", MASE)):
        ratios = {
            row[TASK]: row[metric] / base[metric] if base[metric] else math.nan
            for row, base in zip(rows, baseline, strict=True)
        }
        if undefined := [task for task, ratio in ratios.items() if not 0 < ratio < math.inf]:
            mean = f"undefined, for a score is zero or not finite on {', '.join(undefined)}"
        else:
            mean = f"{geometric_mean(ratios.values()):.4f}"
        lines.append(f"Normalised {name}: {mean}")
    if title is None:
        lines.append(f"Before normalising: CRPS {rows[0][CRPS]:.4g}, MASE {rows[0][MASE]:.4g}")
        if benchmark.tasks[0].season == 1:
            lines.append("At a season of 1 the baseline repeats the last value: see --season.")
    return "\n".join(lines)
