"""Validation windows: the benchmark's own rule, applied to what lies before its test periods."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.windows import Windows

_SHORTEST_CONTEXT = 2


def validation_windows(benchmark: Benchmark, most_series: int) -> Iterator[Windows]:
    """Each task's windows, unless too little of its series is left.

    Tasks of one data set hold the same past at other horizons or frequencies, so all of them stop
    before the earliest of their test periods.
    """
    tested_points: dict[str, int] = defaultdict(int)
    tested_share: dict[str, dict[str, float]] = defaultdict(dict)
    for task in benchmark.tasks:
        test = benchmark.load(task)
        points = tested_points[task.folder] = max(
            tested_points[task.folder], test.per_series * task.horizon
        )
        # One point more, since a coarser series may have dropped its last, incomplete period.
        share = (points + 1) / min(map(len, test.series))
        tested_share[task.key.split("/")[0]][task.folder] = share

    for task in benchmark.tasks:
        shares = tested_share[task.key.split("/")[0]]
        elsewhere = max((s for folder, s in shares.items() if folder != task.folder), default=0)
        pasts = [
            values[: -max(tested_points[task.folder], math.ceil(elsewhere * len(values)))]
            for values in benchmark.load(task).series
        ]
        usable = [past for past in pasts if len(past) >= task.horizon + _SHORTEST_CONTEXT]
        chosen = np.sort(np.random.default_rng(0).permutation(len(usable))[:most_series])
        if usable:
            yield Windows(task, [usable[index] for index in chosen])
