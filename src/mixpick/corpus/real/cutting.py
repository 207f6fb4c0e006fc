"""Cutting windows from the series of one file, and cleaning them."""

from collections.abc import Iterator

import numpy as np

from mixpick.corpus.real.samples import Records, record_type
from mixpick.series.gaps import fill_gaps
from mixpick.series.gluonts_folders import SavedFile

_SHORTEST_SHARE = 1 / 8  # The paper's 128 points of 1024.
_ROUNDS, _TRIES_PER_ROUND = 10, 2  # The authors' 20 tries for each missing window.
_BLOCK_ROWS = 256


def clean(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Windows with their gaps filled but NaN after their last value, and each one's valid length.

    The length is 0 for a window that is too short to keep.
    """
    length = windows.shape[1]
    finite = np.isfinite(windows)
    valid = np.where(finite.any(axis=1), length - finite[:, ::-1].argmax(axis=1), 0)
    cleaned = np.where(np.arange(length) < valid[:, None], fill_gaps(windows), np.nan)
    return cleaned, np.where(valid < _SHORTEST_SHARE * length, 0, valid)


class Cutter:
    """A position counts the places where a window can start, through all series of the file."""

    def __init__(self, file: SavedFile, length: int, random: np.random.Generator) -> None:
        self._file, self._length, self._random = file, length, random
        self._ids = np.array([name.encode() for name in file.ids], bytes)
        self._starts = np.cumsum([0, *np.maximum(file.lengths - length + 1, 0)])

    def cut(
        self, per_series: int, chance: float, at_least: int
    ) -> Iterator[tuple[np.ndarray, Records]]:
        """Blocks of clean windows.

        Each series offers up to `per_series` that do not overlap, and each is taken by `chance`.
        If fewer than `at_least` survive, windows from anywhere follow, but none twice.
        """
        disjoint = self._disjoint_positions(per_series)
        ranks = self._random.random(len(disjoint))
        taken = disjoint[ranks < chance]
        missing = at_least
        for windows, records in self._read(taken, ranks[ranks < chance]):
            missing -= len(records)
            yield windows, records
        tried, tries = taken, _TRIES_PER_ROUND * missing
        for _ in range(_ROUNDS):
            if missing <= 0:
                return
            others = self._other_positions(tries, tried)
            tried = np.concatenate([tried, others])
            for windows, records in self._read(others, 1 + self._random.random(len(others))):
                yield windows[:missing], records[:missing]
                missing -= len(records)
                if missing <= 0:
                    return

    def _disjoint_positions(self, per_series: int) -> np.ndarray:
        """The points that a series does not need go at random between its windows."""
        lengths = self._file.lengths[:, None]
        counts = np.minimum(per_series, lengths // self._length)
        slots = np.arange(per_series)
        used = slots < counts
        slack = self._random.integers(lengths - counts * self._length + 1, size=used.shape)
        skipped = np.sort(np.where(used, slack, lengths), axis=1)
        return (self._starts[:-1, None] + skipped + slots * self._length)[used]

    def _other_positions(self, count: int, tried: np.ndarray) -> np.ndarray:
        """At most `count` different positions that were not tried, in random order."""
        total = int(self._starts[-1])
        few = total <= 2 * (count + len(tried))
        drawn = np.arange(total) if few else self._random.integers(total, size=count)
        return self._random.permutation(np.setdiff1d(drawn, tried))[:count]

    def _read(
        self, positions: np.ndarray, ranks: np.ndarray
    ) -> Iterator[tuple[np.ndarray, Records]]:
        for start in range(0, len(positions), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            rows = np.searchsorted(self._starts, positions[block], side="right") - 1
            records = np.zeros(len(rows), record_type(self._ids.itemsize))
            records["series"] = self._ids[rows]
            records["offset"] = positions[block] - self._starts[rows]
            records["rank"] = ranks[block]
            raw = self._file.read_windows(rows, records["offset"], self._length)
            windows, records["valid_length"] = clean(raw)
            kept = records["valid_length"] > 0
            yield windows[kept], records[kept]
