"""Estimates of what a study's jobs cost. They size the requests to SLURM, and inform the user.

They count arithmetic, at the speed that `mixpick check` measured or else at an assumed one.
"""

from collections.abc import Callable, Collection
from itertools import product
from pathlib import Path
from typing import NamedTuple

from mixpick.study.schema import Study
from mixpick.study.speeds import measured_speed

_CORE_FLOPS = 30e9
_GENERATED_POINTS_PER_CORE_MINUTE = 5e8
_PROCESS_MB, _GPU_PROCESS_MB = 2000, 12_000
_COMPILE_MINUTES = 5
# Reading, cutting and scoring, which a core does whatever the model.
_FORECASTS_PER_CORE_MINUTE = 100_000


class Cost(NamedTuple):
    minutes: float
    mem_mb: float

    @property
    def minutes_to_request(self) -> float:
        return 10 + 2 * self.minutes


def shard(study: Study, length: int) -> Cost:
    points = min(study.windows, study.shard_windows) * length
    return Cost(points / _GENERATED_POINTS_PER_CORE_MINUTE / study.threads, _PROCESS_MB)


def reading_mb(path: Path | None) -> float:
    """The memory that reading a user's file may take. Compressed formats unpack to far more."""
    if not (path and path.is_file()):
        return _PROCESS_MB
    growth = 8 if path.suffix.lower() == ".csv" else 100
    return _PROCESS_MB + min(growth * path.stat().st_size / 1e6, 22_000)


def _flops(study: Study, model: str) -> tuple[float, float]:
    """The operations of a second, in training and in forecasts."""
    on_cpu = study.device == "cpu"
    if speed := measured_speed(study, model):
        cores = study.threads / speed.threads if on_cpu else 1
        return cores * speed.training_flops, cores * speed.forecast_flops
    assumed = _CORE_FLOPS * study.threads if on_cpu else study.cluster.gpu_tflops * 1e12
    return assumed, assumed


def _model_mb(study: Study, model: str) -> float:
    # Weights, gradients, two moments, and a checkpoint's copies of them.
    weights_mb = 32 * study.model(model).parameters() / 1e6
    return weights_mb + (_PROCESS_MB if study.device == "cpu" else _GPU_PROCESS_MB)


def training(study: Study, model: str, share: float = 1) -> Cost:
    settings, length = study.model(model), study.length_of(model)
    minutes = (
        share * settings.training.steps * settings.step_flops(length) / _flops(study, model)[0] / 60
    )
    if study.device != "cpu":
        minutes += _COMPILE_MINUTES
    # The mapped shards count against a job's memory, and would be read again if they did not fit.
    return Cost(minutes, _model_mb(study, model) + 4 * study.windows * length / 1e6)


def evaluation(study: Study, model: str, benchmark: str | None = None) -> Cost:
    forecasts, horizon = study.all_benchmarks[benchmark].kind.size
    flops = forecasts * study.model(model).forecast_flops(horizon)
    return Cost(
        flops / _flops(study, model)[1] / 60 + forecasts / _FORECASTS_PER_CORE_MINUTE,
        _model_mb(study, model) + _PROCESS_MB,
    )


def proxy(study: Study, model: str) -> Cost:
    share = study.search.steps_share if study.search else 1
    minutes, mem_mb = training(study, model, share)
    seeds = len(study.search.seeds or [study.seed]) if study.search else 1
    return Cost(seeds * (minutes + share * evaluation(study, model).minutes), mem_mb)


def check(study: Study, models: Collection[str]) -> Cost:
    return Cost(_COMPILE_MINUTES * len(models), max(_model_mb(study, model) for model in models))


def further_jobs(study: Study, estimate: Callable[[Study, str], Cost]) -> int:
    """How many jobs beyond its first the slowest model may need, within the site's time limit."""
    longest = max(estimate(study, model).minutes_to_request for model in study.model_names)
    return 2 * int(longest // study.cluster.max_minutes)


def summary(study: Study) -> str:
    """The study's cost in disk, core-hours and GPU-hours, as lines of text."""
    points = sum(
        len(study.drawn_rows(source, shard, length)) * length
        for (source, length), count in study.windows_in_use.items()
        for shard in range(study.shard_count(count))
    )
    shards_gb = 4 * points / 1e9
    models_gb = sum(4 * study.model(run.model).parameters() for run in study.runs) / 1e9
    train = sum(training(study, run.model).minutes for run in study.runs) / 60
    if study.search:
        models = set(map(study.proxy_model, study.model_names))
        train += study.search.proxies * sum(proxy(study, model).minutes for model in models) / 60
    scorings = product(study.runs, study.all_benchmarks)
    evaluate = sum(evaluation(study, run.model, name).minutes for run, name in scorings) / 60
    core_hours = (
        study.threads * (train + evaluate) + points / _GENERATED_POINTS_PER_CORE_MINUTE / 60
    )
    lines = [
        f"Study {study.name}: {len(study.runs)} runs on {len(study.corpus_names)} corpora",
        f"disk        {shards_gb + models_gb:,.1f} GB, of which {shards_gb:,.1f} in shards",
        f"core-hours  {core_hours:,.1f}",
    ]
    if study.device == "cpu":
        lines.append("GPU-hours   0")
    else:
        lines.append(f"GPU-hours   {train + evaluate:,.1f}, of which {train:,.1f} in training")
    for model in study.model_names:
        if speed := measured_speed(study, model):
            lines.append(f"speed       {model}: measured on {speed.hardware}")
        elif study.device != "cpu":
            tflops = f"{study.cluster.gpu_tflops:g} TFLOP/s (cluster.gpu_tflops)"
            lines.append(f"speed       {model}: assuming {tflops}")
    return "\n".join(lines)
