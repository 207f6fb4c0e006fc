"""Reading runs' results files as ratios to the baseline's."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from mixpick.analysis.results import METRICS
from mixpick.benchmark.leaderboard import UnusableScore, read_results
from mixpick.errors import MixpickError
from mixpick.formatting import listed, plural


class Baseline:
    """Seasonal naive's results, which fix the set of tasks and the unit of every score."""

    def __init__(self, path: Path) -> None:
        rows = read_results(path)
        self._path = path
        self._metrics = _positive_metrics(rows, path)
        parts = [task.split("/") for task in rows.index]
        self.tasks = pd.DataFrame(
            {
                "dataset": [part[0] for part in parts],
                "term": [part[-1] for part in parts],
                "domain": rows["domain"],
            }
        ).sort_index()
        self.unit = self._metrics.loc[self.tasks.index].to_numpy()

    def normalise(self, path: Path) -> pd.DataFrame:
        """The scores in a run's results file. A run on other tasks is refused."""
        metrics = _positive_metrics(read_results(path), path)
        if metrics.index.equals(self._metrics.index):
            return metrics / self._metrics.to_numpy()
        for verb, tasks in (
            ("lacks", self._metrics.index.difference(metrics.index)),
            ("has the extra", metrics.index.difference(self._metrics.index)),
        ):
            if len(tasks):
                raise MixpickError(
                    f"{path} {verb} {plural(len(tasks), 'task')} ({listed(tasks, 5)}) compared "
                    f"with {self._path}; scores over different tasks cannot be compared"
                )
        return metrics / self._metrics.loc[metrics.index]


def _positive_metrics(rows: pd.DataFrame, path: Path) -> pd.DataFrame:
    metrics = pd.DataFrame({name: rows[column] for name, column in METRICS.items()}, dtype=float)
    values = metrics.to_numpy()
    for row, column in np.argwhere(~(np.isfinite(values) & (values > 0))):
        raise UnusableScore(
            path,
            f"the {metrics.columns[column]} of the task {metrics.index[row]} is "
            f"{values[row, column]}, but a geometric mean needs positive, finite scores",
        )
    return metrics


def require_files(runs: Mapping[str, Iterable[Path]]) -> None:
    """Name every run that lacks one of its files, before any is read."""
    lacking = {run: [path for path in paths if not path.is_file()] for run, paths in runs.items()}
    missing = [f"{run} (no {paths[0]})" for run, paths in lacking.items() if paths]
    if missing:
        raise MixpickError(f"{plural(len(missing), 'run')} missing: {listed(missing, 10)}")
