"""Find out what to pretrain a time-series foundation model on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mixpick.analysis.study_folder import load_results as load_results
    from mixpick.benchmark.benchmarks import Benchmark as Benchmark
    from mixpick.benchmark.evaluation import evaluate as evaluate
    from mixpick.benchmark.tasks import Task as Task
    from mixpick.corpus.manifest import Corpus as Corpus
    from mixpick.errors import MixpickError as MixpickError
    from mixpick.forecasting.dated import forecast as forecast
    from mixpick.generators.sampling import generate as generate
    from mixpick.generators.stream import WindowStream as WindowStream
    from mixpick.models.registry import load_forecaster as load_forecaster
    from mixpick.series.reading import read_series as read_series
    from mixpick.study.loading import load_study as load_study
    from mixpick.training.loop import train as train

# Loaded on first use, so that the command line and a dry run start without numba or torch.
_HOMES = {
    "Benchmark": "benchmark.benchmarks",
    "Corpus": "corpus.manifest",
    "MixpickError": "errors",
    "Task": "benchmark.tasks",
    "WindowStream": "generators.stream",
    "evaluate": "benchmark.evaluation",
    "forecast": "forecasting.dated",
    "generate": "generators.sampling",
    "load_forecaster": "models.registry",
    "load_results": "analysis.study_folder",
    "load_study": "study.loading",
    "read_series": "series.reading",
    "train": "training.loop",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"mixpick.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
