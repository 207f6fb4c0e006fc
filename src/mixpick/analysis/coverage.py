"""Whether a generator makes windows like a given one, by nearest neighbours in feature space.

A window's distance to a generator is the mean distance to its `NEIGHBOURS` nearest windows, over
the spacing of those, as in a local outlier factor. It is given in radii: `OWN_SHARE` of the
generator's own windows, each measured against the others, lie within one. That is to be covered.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mixpick.analysis.features import FEATURES, window_features
from mixpick.analysis.projection import FeatureSpace
from mixpick.corpus.real.stretches import pieces_of
from mixpick.logs import progress

REFERENCE_WINDOWS = 1000
NEIGHBOURS = 5
OWN_SHARE = 0.95
LONGEST_WINDOW = 1024
# Models scale what they read, so a series' unit must not count.
IGNORED = [FEATURES.index(name) for name in ("mean", "log_deviation", "missing_share")]
_LENGTH_RATIO = 1.5
_AT_ONCE = 1000
_TINY = 1e-9

Draw = Callable[[str, int], np.ndarray]
"""Gives a generator's reference windows of a length."""


def windows_of(values: np.ndarray, longest: int, most: int) -> list[np.ndarray]:
    """Up to `most` equally long windows, spread over a series from its end, without overlap.

    Gaps are filled or cut out, as for training. A series that is too short has no window.

    >>> [int(window[0]) for window in windows_of(np.arange(110.0), 20, most=3)]
    [90, 50, 10]
    """
    pieces = [piece.values for piece in pieces_of({"": values})]
    size = min(longest, max(map(len, pieces), default=0))
    windows = [
        piece[end - size : end]
        for piece in pieces[::-1]
        for end in range(len(piece), size - 1, -size)
    ]
    chosen = np.linspace(0, len(windows) - 1, min(most, len(windows)))
    return [windows[round(place)] for place in chosen]


def distances(windows: Sequence[np.ndarray], generators: Sequence[str], draw: Draw) -> np.ndarray:
    """Radii from each window to each generator, or NaN for a window that is constant."""
    found = np.full((len(windows), len(generators)), np.nan)
    groups = list(_by_length(np.array([len(window) for window in windows], int)))
    with progress("measuring coverage", len(windows), "windows") as meter:
        for length, rows in groups:
            references = [_describe(draw(name, length))[1] for name in generators]
            space = FeatureSpace(np.concatenate(references))
            clouds = [_Cloud(space.standardise(features)) for features in references]
            for block in np.split(rows, range(_AT_ONCE, len(rows), _AT_ONCE)):
                varies, features = _describe(np.stack([windows[row][-length:] for row in block]))
                points = space.standardise(features)
                found[block[varies]] = np.column_stack([cloud.radii(points) for cloud in clouds])
                meter.update(len(block))
    return found


def _by_length(lengths: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Features depend on length, so windows of similar length are cut to the shortest of them.

    >>> [(n, rows.tolist()) for n, rows in _by_length(np.array([100, 20, 140, 150]))]
    [(20, [1]), (100, [0, 2]), (150, [3])]
    """
    rows = np.arange(len(lengths))
    while len(rows):
        shortest = int(lengths[rows].min())
        similar = lengths[rows] < _LENGTH_RATIO * shortest
        yield shortest, rows[similar]
        rows = rows[~similar]


def _describe(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which windows vary, and the features of those."""
    varies = windows.max(axis=1) > windows.min(axis=1)
    features = window_features(windows[varies])
    features[:, IGNORED] = 0  # The feature space drops what is constant.
    return varies, features


class _Cloud:
    """One generator's windows in feature space."""

    def __init__(self, points: np.ndarray) -> None:
        self._points = points
        if len(points) > NEIGHBOURS:
            squares = self._squares(points)
            np.fill_diagonal(squares, np.inf)
            own, neighbours = _nearest(squares)
            # Or else a thin scatter of odd windows would cover all that lies far around it.
            self._spacing = own.clip(*np.quantile(own, [0.25, 0.75])) + _TINY
            ratios = own / self._spacing[neighbours].mean(axis=1)
            self._radius = np.quantile(ratios, OWN_SHARE) + _TINY

    def radii(self, points: np.ndarray) -> np.ndarray:
        if len(self._points) <= NEIGHBOURS:
            return np.full(len(points), np.inf)
        distance, neighbours = _nearest(self._squares(points))
        return distance / self._spacing[neighbours].mean(axis=1) / self._radius

    def _squares(self, points: np.ndarray) -> np.ndarray:
        squares = (-2 * points) @ self._points.T
        squares += np.vecdot(self._points, self._points)
        squares += np.vecdot(points, points)[:, None]
        return squares


def _nearest(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of squared distances: the mean distance to its neighbours, and their places."""
    places = squares.argpartition(NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    return np.sqrt(np.take_along_axis(squares, places, axis=1).clip(min=0)).mean(axis=1), places
