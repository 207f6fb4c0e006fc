"""Where a real source's series must end, to keep clear of what a benchmark tests on."""

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.corpus.leaks import Calendar, HeldOut, Tested
from mixpick.series.frequency import parse_frequency
from mixpick.series.grid import step_seconds
from mixpick.series.reading import OwnData

VERSION = 1


def find_cut(source: OwnData, benchmark: Benchmark) -> dict[str, int]:
    """How many points each series of `source` keeps, for those that must end early."""
    tested = (
        Tested(values.astype("float32"), cut)
        for windows in map(benchmark.load, benchmark.tasks)
        for values, cut in zip(windows.series, windows.cuts[:, 0].tolist(), strict=True)
    )
    dates = benchmark.calendar()
    held_out = HeldOut(tested, Calendar(**dates) if dates else Calendar({}, 0))
    kept = {name: len(held_out.by_value(values)) for name, values in source.series.items()}
    for name, times in source.times.items():
        step = step_seconds(parse_frequency(source.freq))
        kept[name] = min(kept[name], len(held_out.by_date(name, source.series[name], times, step)))
    return {name: count for name, count in kept.items() if count < len(source.series[name])}
