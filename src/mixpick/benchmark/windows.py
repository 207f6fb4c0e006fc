"""A task's test windows: where each series is cut, and what lies on either side of a cut."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mixpick.benchmark.tasks import Task
from mixpick.errors import MixpickError
from mixpick.series.gluonts_folders import open_dataset

# Fixed, because each chunk has its own seed: scores must not depend on the machine's memory.
_STEPS_PER_CHUNK = 2**18
_POINTS_PER_GROUP = 2**16


class Windows:
    """The forecasts that a task asks for, numbered by series and then by time."""

    def __init__(self, task: Task, series: Sequence[np.ndarray], variates: int = 1) -> None:
        """`series` has one array for each variate of each row, and `variates` is for the record."""
        self.task, self.series, self.variates = task, series, variates
        lengths = np.array([len(values) for values in series])
        deciding = lengths if task.equal_windows is False else np.full_like(lengths, lengths.min())
        self.counts = np.array([task.windows(length) for length in deciding.tolist()])
        """How many test windows each series has."""
        self.per_series = int(self.counts.max())
        held_out = self.counts * task.horizon
        if (lengths <= held_out).any():
            raise MixpickError(
                f"{task.key} tests on the last {held_out.min()} points of each series, "
                f"but one has only {lengths.min()}"
            )
        to_go = self.counts[:, None] - np.arange(self.per_series)
        self.cuts = lengths[:, None] - np.maximum(to_go, 1) * task.horizon
        """The length of each context, of shape (series, `per_series`). A series that has fewer
        windows repeats its last."""
        self.places = np.nonzero(to_go > 0)
        """The row and the column of `cuts` for each forecast."""
        tails = [values[cut:] for values, cut in zip(series, self.cuts[:, 0], strict=True)]
        self.labels = np.concatenate(tails).reshape(-1, task.horizon)

    def __len__(self) -> int:
        return len(self.labels)

    def chunks(self) -> list[slice]:
        size = max(1, _STEPS_PER_CHUNK // self.task.horizon)
        return [slice(start, min(start + size, len(self))) for start in range(0, len(self), size)]

    def contexts(self, chunk: slice, newest: int) -> list[np.ndarray]:
        """Copies of at most `newest` points before each cut, with NaN for infinities."""
        rows, columns = (index[chunk] for index in self.places)
        pieces = [
            self.series[row][max(0, cut - newest) : cut]
            for row, cut in zip(rows.tolist(), self.cuts[rows, columns].tolist(), strict=True)
        ]
        return [np.where(np.isfinite(piece), piece, np.nan) for piece in pieces]

    def lags(self) -> np.ndarray:
        """The season of each window, or 1 if its context is shorter; shaped like `cuts`."""
        return np.where(self.cuts < self.task.season, 1, self.task.season)

    def mean_change(self, power: int) -> np.ndarray:
        """The mean of |x[t] - x[t - lag]| ** power over each context, or 0 if it has no such pair.

        Pairs with a missing value do not count.
        """
        lags = self.lags()
        means = np.zeros(self.cuts.shape)
        for group in self._groups():
            for lag in {int(lags[group].min()), int(lags[group].max())}:
                found = _mean_change(self.series[group], self.cuts[group], lag, power)
                np.copyto(means[group], found, where=lags[group] == lag)
        return means[self.places]

    def _groups(self) -> Iterator[slice]:
        """Runs of series that fit in the processor's cache together."""
        _, starts = np.unique(np.cumsum(self.cuts[:, -1]) // _POINTS_PER_GROUP, return_index=True)
        return map(slice, starts, [*starts[1:], None])

    def fingerprint(self) -> str:
        content = hashlib.sha256(self.cuts.tobytes())
        for values in self.series:
            content.update(values.tobytes())
        return content.hexdigest()


def _mean_change(
    series: Sequence[np.ndarray], cuts: np.ndarray, lag: int, power: int
) -> np.ndarray:
    """One pass over the series serves all windows: each adds a stretch to the one before."""
    joined = np.concatenate([*series, np.zeros(lag, np.float32)], dtype=np.float64)
    with np.errstate(invalid="ignore"):
        changes = np.abs(joined[lag:] - joined[:-lag]) ** power
    valid = np.isfinite(changes)
    changes[~valid] = 0
    starts = np.cumsum([0, *map(len, series[:-1])])
    edges = starts[:, None] + np.pad(np.maximum(cuts - lag, 0), [(0, 0), (1, 0)])
    filled = np.diff(edges) > 0  # For an empty stretch `reduceat` gives an element, not zero.
    sums, counts = (
        (np.add.reduceat(terms, edges.ravel(), dtype=float).reshape(edges.shape)[:, :-1] * filled)
        for terms in (changes, valid)
    )
    return sums.cumsum(axis=1) / np.maximum(counts.cumsum(axis=1), 1)


def load_windows(task: Task, benchmark: Path) -> Windows:
    """Read a task from a folder in GIFT-Eval's layout."""
    rows = []
    for file in open_dataset(benchmark / task.folder, keep_float64=True):
        if str(file.frequency) != task.freq:
            raise MixpickError(
                f"{file.path} has the frequency {file.frequency}, but {task.key} has {task.freq}"
            )
        rows += [file.variates(row) for row in range(len(file))]
    return Windows(task, [variate for row in rows for variate in row], len(rows[0]))
