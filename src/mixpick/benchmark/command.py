"""`mixpick evaluate`: one model on a benchmark's folder or a user's file, outside any study."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from mixpick.benchmark import naive
from mixpick.benchmark.evaluation import Benchmark, evaluate, score_task
from mixpick.benchmark.leaderboard import CRPS, MASE, TASK
from mixpick.benchmark.registry import ORIGINS, origin_of
from mixpick.benchmark.tasks import all_tasks
from mixpick.benchmark.trained import as_predictor
from mixpick.errors import MixpickError
from mixpick.models.registry import load_forecaster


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
    seed: int | None = None,
    device: str = "auto",
) -> str:
    """Score a model folder or `seasonal-naive`, write `out`, and return a summary to print."""
    if out.is_dir():
        raise MixpickError(f"{out} is a folder: name a CSV file for the results")
    if model == naive.NAME and forecast:
        raise MixpickError(f"{model} takes no forecast settings, got {', '.join(forecast)}")
    if model != naive.NAME and not Path(model).is_dir():
        raise MixpickError(f"{model} is neither a model folder nor {naive.NAME!r}")
    if out.exists() and out.samefile(benchmark):
        raise MixpickError(f"the results would overwrite {benchmark}: name another --out")
    filters: dict[str, Any] = {"tasks": tasks, "domains": domains, "terms": terms}
    chosen = Benchmark.open(benchmark, horizon=horizon, season=season, reading=reading, **filters)
    baseline = naive.seasonal_naive()
    if model == naive.NAME:
        rows = evaluate(baseline, chosen, out)
        return _summary(chosen, rows, rows, season)
    forecaster = load_forecaster(model, forecast, device)
    seed = forecaster.seed if seed is None else seed
    predictor = as_predictor(forecaster, chosen.name, seed)
    rows = evaluate(predictor, chosen, out)
    units = [score_task(baseline, chosen.load(task))["row"] for task in chosen.tasks]
    used = {"context": predictor.context, **predictor.settings, "seed": seed}
    settings = ", ".join(f"{key}={value}" for key, value in used.items())
    return f"Forecast with {settings}.\n{_summary(chosen, rows, units, season)}"


def _summary(
    benchmark: Benchmark,
    rows: Sequence[Mapping[str, Any]],
    baseline: Sequence[Mapping[str, Any]],
    season: int | None,
) -> str:
    title = origin_of(benchmark.name).title if benchmark.name in ORIGINS else None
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
        if not season:
            found = benchmark.tasks[0].season
            lines.append(
                f"The season of {found} was chosen before the test period"
                + ", so the baseline repeats the last value" * (found == 1)
                + ". --season sets another."
            )
    return "\n".join(lines)
