"""Scoring a predictor on tasks, one after another, so that an interrupted job loses only one."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mixpick.benchmark.leaderboard import CRPS, MASE, TASK, write_results
from mixpick.benchmark.metrics import DECILES, Forecast, Scorer
from mixpick.benchmark.tasks import RECORD_FORMAT_VERSION, Task, all_tasks, select
from mixpick.benchmark.windows import Windows, load_windows
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, require_format, write_json
from mixpick.fingerprints import digest
from mixpick.logs import logger, progress

FORMAT_VERSION = 1
_HORIZONS_OF_EXAMPLE_CONTEXT = 4


@dataclass(frozen=True)
class Predictor:
    name: str
    forecast: Callable[[Windows], Iterator[Forecast]]
    """Yields a forecast for each of the windows' chunks."""
    settings: Mapping[str, Any]
    identity: str
    """Changes whenever the forecasts would: with weights, settings, seed or code."""
    context: int | None = None
    """How many of the newest points a forecast is made from, if not all."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    tasks: Sequence[Task]
    load: Callable[[Task], Windows]

    @classmethod
    def in_folder(cls, origin: str, tasks: Sequence[Task], folder: PathLike) -> "Benchmark":
        return cls(origin, tasks, lambda task: load_windows(task, Path(folder)))

    @classmethod
    def prepared(cls, record: PathLike, folder: PathLike) -> "Benchmark":
        """The benchmark that `mixpick.benchmark.prepare` described in `record`."""
        described = read_json(record)
        require_format(record, described, RECORD_FORMAT_VERSION)
        origin = described["origin"]
        if own := described.get("own"):
            return cls.in_folder(own["name"], [Task(**own["task"])], folder)
        return cls.in_folder(origin, select(all_tasks(origin), described["tasks"]), folder)


def score_task(
    predictor: Predictor, windows: Windows, on_steps: Callable[[int], object] = lambda count: None
) -> dict[str, Any]:
    """A task's `row` of the results, an `example` of its forecasts, and the `seconds` it took."""
    started = time.perf_counter()
    task = windows.task
    scales = windows.mean_change(power=1)
    scorer = Scorer()
    shown = windows.per_series - 1
    for chunk, forecast in zip(windows.chunks(), predictor.forecast(windows), strict=True):
        # Every sample enters the mean, so this sees even one that no quantile picks.
        if (broken := np.flatnonzero(~np.isfinite(forecast["mean"]).all(axis=1))).size:
            series, window = divmod(chunk.start + int(broken[0]), windows.per_series)
            raise MixpickError(
                f"{predictor.name} forecast a value that is not finite on the task {task.key} "
                f"(series {series}, window {window})"
            )
        scorer.add(windows.labels[chunk], scales[chunk], forecast)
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
    return [float(f"{value:.7g}") if math.isfinite(value) else None for value in values.tolist()]


def evaluate(
    predictor: Predictor, benchmark: Benchmark, results: PathLike, details: PathLike | None = None
) -> list[dict[str, Any]]:
    """Write the leaderboard's `results`, and `details` with a forecast from each domain.

    Until all tasks are scored, the finished ones are kept in a file beside `results`.
    """
    illustrated = {task.domain: task for task in reversed(benchmark.tasks)}.values()
    # Reading every task first finds a bad file before any forecast is paid for.
    keys, sizes = {}, {}
    for task in benchmark.tasks:
        windows = benchmark.load(task)
        keys[task] = digest(
            predictor.identity, asdict(task), windows.fingerprint(), task in illustrated
        )
        sizes[task] = windows.labels.size
    unfinished = Path(f"{results}.unfinished.json")
    finished = _read_finished(unfinished)
    waiting = [task for task in benchmark.tasks if keys[task] not in finished]
    if kept := len(benchmark.tasks) - len(waiting):
        logger.info("%d of %d tasks were scored before", kept, len(benchmark.tasks))
    save = partial(write_json, unfinished, {"format": FORMAT_VERSION, "tasks": finished})
    save()
    total = sum(sizes.values())
    done = total - sum(sizes[task] for task in waiting)
    with progress(f"scoring {predictor.name}", total, "steps", done) as meter:
        for task in waiting:
            scored = score_task(predictor, benchmark.load(task), meter.update)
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
        write_json(details, summary)
    write_results(results, rows)
    unfinished.unlink()
    return rows


def _read_finished(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    saved = read_json(path)
    require_format(path, saved, FORMAT_VERSION)
    return saved["tasks"]
