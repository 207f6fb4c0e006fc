"""Forecasts scored a second on one core, beside GluonTS's `evaluate_forecasts`.

    python benchmarks/scoring.py

Both sides start from series and sampled paths, and end with GIFT-Eval's eleven metrics.
"""

import contextlib
import io
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from gluonts.dataset.split import split
from gluonts.ev import metrics as ev
from gluonts.model import SampleForecast, evaluate_forecasts

from mixpick.benchmark.evaluation import score_task
from mixpick.benchmark.metrics import DECILES, summarise
from mixpick.benchmark.predictor import Predictor
from mixpick.benchmark.tasks import all_tasks
from mixpick.benchmark.windows import Windows

START = pd.Period("2000-01-01", "h")
TASKS = {task.key: task for task in all_tasks("gift-eval")}
# A task, how many series of what length stand in for its data, and the samples of a forecast.
# The first four hold over half of the benchmark's forecasts.
CASES = [
    ("temperature_rain/D/short", 700, 725, 20),
    ("m4_monthly/M/short", 2000, 234, 20),
    ("bitbrains_fast_storage/5T/short", 110, 8640, 20),
    ("m4_quarterly/Q/short", 2000, 100, 20),
    ("electricity/H/short", 25, 35_064, 20),
    ("electricity/15T/long", 10, 140_256, 20),
    ("bitbrains_fast_storage/5T/short", 110, 8640, 100),
]


def with_mixpick(key: str, series: list[np.ndarray], paths: np.ndarray) -> dict[str, float]:
    replay = Predictor("", lambda each: (summarise(paths[c]) for c in each.chunks()), {}, "")
    return score_task(replay, Windows(TASKS[key], series))["row"]


def with_gluonts(key: str, series: list[np.ndarray], paths: np.ndarray) -> dict[str, float]:
    horizon, windows = TASKS[key].horizon, len(paths) // len(series)
    _, template = split([{"start": START, "target": x} for x in series], offset=-horizon * windows)
    metrics = [
        *(ev.MSE("mean"), ev.MSE("0.5"), ev.MAE(), ev.MASE(), ev.MAPE(), ev.SMAPE(), ev.MSIS()),
        *(ev.RMSE(), ev.NRMSE(), ev.ND(), ev.MeanWeightedSumQuantileLoss(DECILES)),
    ]
    with contextlib.redirect_stderr(io.StringIO()):  # Its progress bar.
        scores = evaluate_forecasts(
            (SampleForecast(each, START) for each in paths),
            test_data=template.generate_instances(horizon, windows=windows, distance=horizon),
            metrics=metrics,
            batch_size=1024,
            seasonality=TASKS[key].season,
        )
    return scores.iloc[0].to_dict()


def timed(score: Callable, repeats: int, *case: object) -> tuple[float, dict[str, float]]:
    """The least CPU time of `repeats` calls, and the scores."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        scores = score(*case)
        seconds.append(time.process_time() - started)
    return min(seconds), scores


def main() -> None:
    random = np.random.default_rng(0)
    print("| shape of | horizon | samples | GluonTS /s | mixpick /s | ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for key, count, length, samples in CASES:
        task = TASKS[key]
        values = 10 + random.standard_normal((count, length), np.float32)
        values[random.random(values.shape) < 0.02] = np.nan
        shape = (count * task.windows(length), samples, task.horizon)
        case = (key, list(values), 10 + random.standard_normal(shape, np.float32))
        theirs, expected = timed(with_gluonts, 1, *case)
        ours, scores = timed(with_mixpick, 3, *case)
        np.testing.assert_allclose([scores[name] for name in expected], [*expected.values()], 1e-5)
        print(
            f"| {key} | {task.horizon} | {samples} | {shape[0] / theirs:,.0f} "
            f"| {shape[0] / ours:,.0f} | {theirs / ours:.0f}x |"
        )


if __name__ == "__main__":
    main()
