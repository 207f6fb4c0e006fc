"""Where a task's error comes from, so that a benchmark of one task can have intervals too."""

import numpy as np

from mixpick.benchmark.metrics import DECILES, Forecast
from mixpick.benchmark.windows import Windows

_MOST_GROUPS = 40


class Parts:
    """The errors behind CRPS and MASE, summed by group of series and by test window."""

    def __init__(self, windows: Windows) -> None:
        series, window = windows.places
        groups = min(len(windows.series), _MOST_GROUPS)
        # Windows are counted from the end, where series of unequal length agree in time.
        self._cells = series * groups // len(windows.series), windows.counts[series] - 1 - window
        self._labels = windows.labels
        self._sums = {name: np.zeros((groups, windows.per_series)) for name in ("CRPS", "MASE")}

    def add(self, chunk: slice, scales: np.ndarray, forecast: Forecast) -> None:
        labels = self._labels[chunk].astype(np.float64)

        def pinball(level: float) -> np.ndarray:
            errors = np.where(np.isfinite(labels), labels - forecast[str(level)], 0)
            return (errors * (level - (errors < 0))).sum(axis=1)

        cells = tuple(index[chunk] for index in self._cells)
        np.add.at(self._sums["CRPS"], cells, sum(map(pinball, DECILES)))
        np.add.at(self._sums["MASE"], cells, pinball(0.5) / np.where(scales > 0, scales, np.inf))

    def shares(self) -> dict[str, list[list[float]]]:
        """For each metric, each cell's share of the whole."""
        return {name: (sums / (sums.sum() or 1)).tolist() for name, sums in self._sums.items()}
