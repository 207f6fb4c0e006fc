"""Scoring a predictor on tasks, one after another, so that an interrupted job loses only one."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.leaderboard import CRPS, MASE, TASK, write_results
from mixpick.benchmark.metrics import DECILES, Scorer
from mixpick.benchmark.parts import Parts
from mixpick.benchmark.predictor import Predictor
from mixpick.benchmark.registry import UNIT, UNIT_PREDICTOR
from mixpick.benchmark.trained import as_predictor
from mixpick.benchmark.windows import Windows
from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, require_format, write_json
from mixpick.logs import logger, progress
from mixpick.models.forecaster import Forecaster
from mixpick.models.registry import load_forecaster
from mixpick.plugins import load

VERSION = 1
FORMAT_VERSION = 1
_HORIZONS_OF_EXAMPLE_CONTEXT = 4


def score_task(
    predictor: Predictor,
    windows: Windows,
    on_steps: Callable[[int], object] = lambda count: None,
    parts: Parts | None = None,
) -> dict[str, Any]:
    """A task's `row` of the results, an `example` of its forecasts, and the `seconds` it took."""
    started = time.perf_counter()
    task = windows.task
    scales = windows.mean_change(power=1)
    scorer = Scorer()
    shown = int(windows.counts[0]) - 1
    for chunk, forecast in zip(windows.chunks(), predictor.forecast(windows), strict=True):
        # Every sample enters the mean, so this sees even one that no quantile picks.
        finite = [np.isfinite(values).all(axis=1) for values in forecast.values()]
        if (broken := np.flatnonzero(~np.all(finite, axis=0))).size:
            series, window = (index[chunk.start + broken[0]] for index in windows.places)
            raise MixpickError(
                f"{predictor.name} forecast a value that is not finite on the task {task.key} "
                f"(series {series}, window {window}). Contexts hold NaN where a series has a gap"
            )
        scorer.add(windows.labels[chunk], scales[chunk], forecast)
        if parts:
            parts.add(chunk, scales[chunk], forecast)
        if chunk.start <= shown < chunk.stop:
            deciles = [forecast[str(level)][shown - chunk.start] for level in DECILES]
            example = _example(windows, shown, deciles)
        on_steps(windows.labels[chunk].size)
    row = {TASK: task.key, "domain": task.domain, "num_variates": windows.variates}
    seconds = time.perf_counter() - started
    return {"row": row | scorer.scores(), "example": example, "seconds": seconds}


def _example(windows: Windows, number: int, deciles: Sequence[np.ndarray]) -> dict[str, Any]:
    newest = _HORIZONS_OF_EXAMPLE_CONTEXT * windows.task.horizon
    [context] = windows.contexts(slice(number, number + 1), newest)
    return {
        "task": windows.task.key,
        "context": _listed(context),
        "label": _listed(windows.labels[number]),
        "quantiles": [_listed(decile) for decile in deciles],
    }


def _listed(values: np.ndarray) -> list[float | None]:
    digits = 7 if values.dtype == np.float32 else 13
    return [float(f"{x:.{digits}g}") if math.isfinite(x) else None for x in values.tolist()]


def evaluate(
    predictor: Forecaster | Predictor | PathLike,
    benchmark: Benchmark,
    results: PathLike | None = None,
    details: PathLike | None = None,
    *,
    progress_file: PathLike | None = None,
    keep_progress: bool = False,
) -> list[dict[str, Any]]:
    """Score a model zero-shot, and return each task's raw metrics.

    `predictor` is a forecaster, or anything that `load_forecaster` takes.
    `results` names a CSV file to write in the leaderboard's format, and `details` a JSON file
    with a forecast from each domain. Until all tasks are scored, the finished ones are kept in
    `progress_file`, by default beside `results`, from which the same call resumes. With
    `keep_progress` that file stays afterwards, so that repeating the call costs nothing.
    """
    predictor = _as_predictor(predictor, benchmark.name)
    illustrated = {task.domain: task for task in reversed(benchmark.tasks)}.values()
    # Reading every task first finds a bad file before any forecast is paid for.
    keys, sizes = {}, {}
    for task in benchmark.tasks:
        windows = benchmark.load(task)
        keys[task] = digest(
            predictor.identity, asdict(task), windows.fingerprint(), task in illustrated
        )
        sizes[task] = windows.labels.size
    unfinished = progress_file or (results and f"{results}.unfinished.json")
    finished = _read_finished(unfinished)
    waiting = [task for task in benchmark.tasks if keys[task] not in finished]
    if kept := len(benchmark.tasks) - len(waiting):
        logger.info("%d of %d tasks were scored before", kept, len(benchmark.tasks))

    def save() -> None:
        if unfinished:
            write_json(unfinished, {"format": FORMAT_VERSION, "tasks": finished})

    save()
    total = sum(sizes.values())
    done = total - sum(sizes[task] for task in waiting)
    with progress(f"scoring {predictor.name}", total, "steps", done) as meter:
        for task in waiting:
            windows = benchmark.load(task)
            parts = Parts(windows) if len(benchmark.tasks) == 1 else None
            scored = score_task(predictor, windows, meter.update, parts)
            if parts:
                scored["parts"] = parts.shares()
            if task not in illustrated:
                del scored["example"]
            finished[keys[task]] = scored
            save()
            logger.info("%s: CRPS %.4g, MASE %.4g", task.key, *map(scored["row"].get, (CRPS, MASE)))
    scores = {task: finished[keys[task]] for task in benchmark.tasks}
    rows = [scored["row"] | {"model": predictor.name} for scored in scores.values()]
    if details:
        summary = {
            "format": FORMAT_VERSION,
            "benchmark": benchmark.name,
            "forecast": predictor.settings,
            "context": predictor.context,
            "seconds": sum(scored["seconds"] for scored in scores.values()),
            "examples": [scores[task]["example"] for task in scores if task in illustrated],
        }
        if len(scores) == 1 and (shares := scores[benchmark.tasks[0]].get("parts")):
            summary["parts"] = shares
        write_json(details, summary)
    if results:
        write_results(results, rows)
    if unfinished and not keep_progress:
        Path(unfinished).unlink(missing_ok=True)
    return rows


def _as_predictor(model: Forecaster | Predictor | PathLike, benchmark: str) -> Predictor:
    if isinstance(model, Predictor):
        return model
    if model == UNIT:
        return load(UNIT_PREDICTOR)()
    return as_predictor(
        model if isinstance(model, Forecaster) else load_forecaster(model), benchmark
    )


def _read_finished(path: PathLike | None) -> dict[str, Any]:
    if not path or not Path(path).exists():
        return {}
    saved = read_json(path)
    require_format(path, saved, FORMAT_VERSION)
    return saved["tasks"]
