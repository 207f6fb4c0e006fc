"""Whether a run's stored scores and upstream's differ by more than sampling noise."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import stats

from mixpick.benchmark.crosscheck import upstream
from mixpick.benchmark.evaluation import Benchmark, score_task
from mixpick.benchmark.leaderboard import CRPS, MASE, read_results
from mixpick.benchmark.trained import as_predictor
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_text
from mixpick.logs import progress
from mixpick.models.devices import pick_device
from mixpick.models.registry import load_forecaster

REPEATS = 16
FALSE_ALARM = 1e-3
# Chronos's medians move in whole bins, so repeats can agree by chance where upstream does not.
_LEAST_NOISE = 1e-3
_METRICS = [MASE, CRPS]


def judge(stored: pd.DataFrame, theirs: pd.DataFrame, repeats: list[pd.DataFrame]) -> pd.DataFrame:
    """Compare scores (tasks by metrics) on a log scale, task by task and in the mean.

    Each side is one draw of the sampled forecasts. `repeats` are more, which give the noise.
    """

    def logs(scores: pd.DataFrame) -> pd.Series:
        values = scores.map(np.log)
        values.loc["geometric mean"] = values.mean()
        long = values.melt(var_name="metric", ignore_index=False)
        return long.set_index("metric", append=True)["value"]

    ours, upstreams = logs(stored), logs(theirs)
    noise = pd.concat(map(logs, repeats), axis=1).std(axis=1).clip(lower=_LEAST_NOISE)
    allowed = stats.t.isf(FALSE_ALARM / 2 / len(ours), len(repeats) - 1) * np.sqrt(2) * noise
    return pd.DataFrame(
        {
            "mixpick": ours.map(np.exp),
            "upstream": upstreams.map(np.exp),
            "log_ratio": ours - upstreams,
            "allowed": allowed,
            "agrees": (ours - upstreams).abs() <= allowed,
        }
    ).rename_axis(["task", "metric"])


def crosscheck(
    model: str,
    folder: PathLike,
    results: PathLike,
    benchmark: Benchmark,
    forecast: Mapping[str, Any],
    most_forecasts: int,
    device: str,
    out: PathLike,
) -> None:
    """Score the model in `folder` again, compare with its `results`, and write the comparison."""
    forecaster = load_forecaster(folder, forecast, device)
    predict = upstream.load_predictor(model, folder, forecast, pick_device(device))
    tasks = [each for each in map(benchmark.load, benchmark.tasks) if len(each) <= most_forecasts]
    if not tasks:
        raise MixpickError(f"crosscheck.most_forecasts: every task has more than {most_forecasts}")
    keys = [windows.task.key for windows in tasks]

    def table(rows: list[dict[str, Any]]) -> pd.DataFrame:
        return pd.DataFrame(rows, index=keys)[_METRICS]

    with progress(f"crosschecking {folder}", REPEATS + 1, "passes") as meter:
        torch.manual_seed(0)
        theirs = table([upstream.score(predict, windows) for windows in tasks])
        repeats = []
        for seed in range(REPEATS):
            meter.update()
            ours = as_predictor(forecaster, benchmark.name, seed)
            repeats.append(table([score_task(ours, windows)["row"] for windows in tasks]))
    comparison = judge(read_results(results).loc[keys, _METRICS], theirs, repeats)
    if not comparison["agrees"].all():
        differing = comparison[~comparison["agrees"]].to_string()
        raise MixpickError(f"{results} differs from upstream beyond sampling noise:\n{differing}")
    write_text(out, comparison.to_csv())
