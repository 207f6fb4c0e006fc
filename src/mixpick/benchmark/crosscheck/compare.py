"""Whether a run's stored scores and upstream's differ by more than sampling noise."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import stats

from mixpick.benchmark.crosscheck import upstream
from mixpick.benchmark.evaluation import Benchmark, score_task
from mixpick.benchmark.leaderboard import CRPS, MASE, read_results
from mixpick.benchmark.trained import as_predictor
from mixpick.benchmark.windows import Windows
from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_text
from mixpick.logs import progress
from mixpick.models.chronos.forecasting import ChronosForecaster
from mixpick.models.devices import pick_device
from mixpick.models.forecaster import Forecaster
from mixpick.models.moirai.forecasting import MoiraiForecaster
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


def _like_upstream(forecaster: Forecaster) -> Forecaster:
    """The same model, without what mixpick does differently on purpose."""
    forecaster = copy(forecaster)
    if isinstance(forecaster, MoiraiForecaster):
        forecaster.settings = forecaster.settings.model_copy(update={"gaps": "zero"})
    if isinstance(forecaster, ChronosForecaster):
        forecaster.mixed_precision = False
    return forecaster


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

    def scores(model: Forecaster, tasks: list[Windows], seed: int | None = None) -> pd.DataFrame:
        predictor = as_predictor(model, benchmark.name, seed)
        return table([score_task(predictor, windows)["row"] for windows in tasks])

    alike = _like_upstream(forecaster)
    single = [Windows(x.task, [y.astype(np.float32, copy=False) for y in x.series]) for x in tasks]
    with progress(f"crosschecking {folder}", REPEATS + 1, "passes") as meter:
        torch.manual_seed(0)
        theirs = table([upstream.score(predict, windows) for windows in single])
        # What upstream's handling and precision do to the run's own draw: often nothing. Carried
        # over by this factor, a stored score that is wrong stays wrong by as much.
        effect = scores(alike, single) / scores(forecaster, tasks)
        repeats = []
        for seed in range(REPEATS):
            meter.update()
            repeats.append(scores(alike, single, seed))
    comparison = judge(read_results(results).loc[keys, _METRICS] * effect, theirs, repeats)
    if not comparison["agrees"].all():
        differing = comparison[~comparison["agrees"]].to_string()
        raise MixpickError(f"{results} differs from upstream beyond sampling noise:\n{differing}")
    write_text(out, comparison.to_csv())
