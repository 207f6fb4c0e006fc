"""Where a real source's series must end, to keep clear of what a benchmark tests on.

A series is recognised by its name and dates, whatever its values, and by its values, whatever its
name and dates. The earlier of the two ends holds.
"""

import hashlib
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.corpus.copies import MOST_ALIGNMENTS, Copy, find_copies
from mixpick.series.frequency import parse_frequency
from mixpick.series.grid import step_seconds
from mixpick.series.reading import OwnData

VERSION = 3
_REVISED_POINTS = 32
_CHANGES_OF_A_TWIN = 12
_SHARE_OF_ONE_DATA_SET = 0.1


class _Tested(NamedTuple):
    values: np.ndarray
    cut: int
    """Its earliest test period begins at this place."""


def find_cut(source: OwnData, benchmark: Benchmark) -> dict[str, int]:
    """How many points each series of `source` keeps, for those that must end early."""
    names, series = list(source.series), list(source.series.values())
    tested = _tested(benchmark)
    ends = list(_ends_of_copies(series, list(tested.values())))
    ends += _ends_of_twins(series, tested, len({row for row, _ in ends}))
    if dates := benchmark.calendar():
        ends += _ends_by_date(source, dates)
    kept: dict[str, int] = {}
    for row, end in sorted(ends, reverse=True):
        if end < len(series[row]):
            # It ends on a value, or a gap's filling would depend on what follows.
            observed = np.flatnonzero(np.isfinite(series[row][:end]))
            kept[names[row]] = int(observed[-1]) + 1 if len(observed) else 0
    return dict(sorted(kept.items()))


def _content(values: np.ndarray) -> bytes:
    # The sum turns -0 into 0.
    canonical = np.where(np.isfinite(values), values, np.nan).astype(float) + 0.0
    return hashlib.sha256(canonical.tobytes()).digest()


def _tested(benchmark: Benchmark) -> dict[bytes, _Tested]:
    """By content, since the tasks of a data set hold the same series."""
    tested: dict[bytes, _Tested] = {}
    for windows in map(benchmark.load, benchmark.tasks):
        for values, cut in zip(windows.series, windows.cuts[:, 0].tolist(), strict=True):
            if (key := _content(values)) not in tested or cut < tested[key].cut:
                tested[key] = _Tested(values, cut)
    return tested


def _ends_of_copies(
    series: Sequence[np.ndarray], tested: Sequence[_Tested]
) -> Iterator[tuple[int, int]]:
    """The row and the end of each series that repeats a tested one."""
    waiting = dict(enumerate(series))
    while waiting:
        rows, ends = list(waiting), dict[int, list[int]]()
        for copy in find_copies(list(waiting.values()), [each.values for each in tested]):
            row, end = rows[copy.series], _end(copy, tested[copy.other].cut)
            ends.setdefault(row, []).append(len(waiting[row]) if end is None else end)
        yield from ((row, min(each)) for row, each in ends.items())
        # What is left of one that repeats many may repeat more.
        waiting = {
            row: series[row][: min(each)]
            for row, each in ends.items()
            if len(each) >= MOST_ALIGNMENTS and min(each) < len(waiting[row])
        }


def _end(copy: Copy, cut: int) -> int | None:
    """None for a series that shares an early stretch with a tested one, and then parts from it."""
    first = max(0, -copy.shift)
    history = min(len(copy.places), bisect_left(copy.other_places, cut) - copy.shift) - first
    parted = first + history - copy.runs[-1].stop
    return None if parted > max(_REVISED_POINTS, 0.75 * history) else copy.length_before(cut)


def _ends_of_twins(
    series: Sequence[np.ndarray], tested: Mapping[bytes, _Tested], copies: int
) -> Iterator[tuple[int, int]]:
    """Series that equal a tested one from end to end, even if they are too plain to be `copies`.

    Those that hardly ever change are equal by chance, unless the two are clearly one data set.
    """
    twins = {row: tested[key].cut for row, key in enumerate(map(_content, series)) if key in tested}
    lively = {row for row in twins if _changes(series[row]) >= _CHANGES_OF_A_TWIN}
    recognised = max(copies, len(lively))
    one_data_set = recognised >= _SHARE_OF_ONE_DATA_SET * min(len(series), len(tested))
    one_data_set |= len(twins) == len(series) >= len(tested)
    return ((row, cut) for row, cut in twins.items() if one_data_set or row in lively)


def _changes(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(values[np.isfinite(values)])))


def _ends_by_date(source: OwnData, dates: Mapping[str, Any]) -> Iterator[tuple[int, int]]:
    if not source.times:
        return
    last_times: dict[str, int] = {}
    for name, time in dates["last_times"].items():
        last_times[_plain(name)] = min(time, last_times.get(_plain(name), time))
    # A monthly total that is dated before the cut may still count days after it.
    margin = max(0, step_seconds(parse_frequency(source.freq)) - dates["step_seconds"])
    for row, (name, values) in enumerate(source.series.items()):
        if name in source.times and _plain(name) in last_times:
            count = source.times[name].searchsorted(last_times[_plain(name)] - margin, "right")
            yield row, int(np.flatnonzero(np.isfinite(values))[count - 1]) + 1 if count else 0


def _plain(name: str) -> str:
    """A name without what two exports spell differently.

    >>> _plain(" Store_North") == _plain("store north")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
