"""A user's file, as one task."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.benchmark.origin import Origin
from mixpick.benchmark.tasks import Task, own_task, require_horizon
from mixpick.digests import file_digest
from mixpick.errors import MixpickError
from mixpick.series.settings import require_own_file

if TYPE_CHECKING:
    from mixpick.benchmark.benchmarks import Benchmark
    from mixpick.benchmark.own import OwnBenchmark
    from mixpick.benchmark.settings import BenchmarkSettings

VERSION = 2


class Own(Origin):
    title = "your file"

    def check(self, settings: BenchmarkSettings) -> None:
        require_own_file(settings.path)
        if settings.horizon is None:
            raise MixpickError("`origin: own` needs a `horizon`, the steps to forecast")
        require_horizon(settings.horizon)

    def tasks(self, settings: BenchmarkSettings) -> list[Task]:
        return [own_task(_file(settings), settings.horizon or 0)]

    def identity(self, settings: BenchmarkSettings) -> dict[str, Any]:
        reading = settings.reading.model_dump(mode="json", exclude_defaults=True)
        return {"data": file_digest(_file(settings)), "reading": reading, "season": settings.season}

    def open(self, settings: BenchmarkSettings) -> Benchmark:
        return _read(settings).benchmark

    def prepare(self, settings: BenchmarkSettings, folder: Path, record: Path) -> None:
        from mixpick.benchmark.own import require_unit, write_own

        own = _read(settings)
        require_unit(own.name, own.windows)
        write_own(own, folder, record)


def _file(settings: BenchmarkSettings) -> Path:
    return Path(str(settings.path)).expanduser()


def _read(settings: BenchmarkSettings) -> OwnBenchmark:
    from mixpick.benchmark.own import read_benchmark  # It loads pandas.

    return read_benchmark(_file(settings), settings.horizon or 0, settings.reading, settings.season)


ORIGIN = Own()
