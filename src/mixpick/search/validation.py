"""Validation windows: the benchmark's own rule, applied to what lies before its test periods."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.windows import Windows

_SHORTEST_CONTEXT = 2


def validation_benchmark(benchmark: Benchmark) -> Benchmark:
    """Its test windows cover the validation windows, so that a source can be cut for them."""
    # A sample that lacks the shortest series has more windows, up to each series' own number.
    windows = {
        each.task.key: Windows(replace(each.task, equal_windows=False), each.series)
        for each in validation_windows(benchmark, None)
    }
    dates = benchmark.calendar()
    return Benchmark(
        benchmark.name,
        [each.task for each in windows.values()],
        lambda task: windows[task.key],
        lambda: dates and {**dates, "last_times": dates["before_validation"]},
    )


def validation_windows(benchmark: Benchmark, most_series: int | None) -> Iterator[Windows]:
    """Each task's windows, unless too little of its series is left.

    Tasks of one data set hold the same past at other horizons or frequencies, so all of them stop
    before the earliest of their test periods.
    """
    # For each folder, the most points that are tested of a series of each length.
    tested_points: dict[str, dict[int, int]] = defaultdict(dict)
    tested_share: dict[str, dict[str, float]] = defaultdict(dict)
    for task in benchmark.tasks:
        test, points = benchmark.load(task), tested_points[task.folder]
        for length, count in zip(map(len, test.series), test.counts.tolist(), strict=True):
            points[length] = max(points.get(length, 0), count * task.horizon)
        # One point more, since a coarser series may have dropped its last, incomplete period.
        share = max((tested + 1) / length for length, tested in points.items())
        tested_share[task.key.split("/")[0]][task.folder] = share

    for task in benchmark.tasks:
        shares, points = tested_share[task.key.split("/")[0]], tested_points[task.folder]
        elsewhere = max((s for folder, s in shares.items() if folder != task.folder), default=0)
        test = benchmark.load(task)
        pasts = [
            values[: -max(points[len(values)], math.ceil(elsewhere * len(values)))]
            for values in test.series
        ]
        usable = [past for past in pasts if len(past) >= task.horizon + _SHORTEST_CONTEXT]
        chosen = np.sort(np.random.default_rng(0).permutation(len(usable))[:most_series])
        if usable:
            yield Windows(test.task, [usable[index] for index in chosen])
