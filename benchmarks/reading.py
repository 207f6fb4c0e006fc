"""Seconds and peak memory to read a file of one million values, and of ten million.

    python benchmarks/reading.py

Each file is read by a fresh process, whose imports count for its memory but not for its time.
"""

import logging
import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from mixpick.series.reading import read_series

DAYS = pd.date_range("2020-01-01", periods=1000)


def _values(count: int) -> np.ndarray:
    return np.random.default_rng(0).normal(500, 100, count).round(2)


def long(count: int, spelling: str = "%Y-%m-%d") -> pa.Table:
    series, days = np.divmod(np.arange(count), len(DAYS))
    names = pa.array([f"store_{number}" for number in range(series[-1] + 1)])
    dates = pa.array(DAYS.strftime(spelling).tolist())
    return pa.table({"unique_id": names.take(series), "ds": dates.take(days), "y": _values(count)})


def european(count: int) -> pa.Table:
    table = long(count, "%d.%m.%Y").take(np.random.default_rng(0).permutation(count))
    return table.set_column(2, "y", pc.replace_substring(table["y"].cast(pa.string()), ".", ","))


def wide(count: int) -> pa.Table:
    columns = _values(count).reshape(-1, len(DAYS))
    return pa.table({"date": DAYS.date, **{f"s{n}": column for n, column in enumerate(columns)}})


def across(count: int) -> pa.Table:
    days = dict(zip(DAYS.astype(str), _values(count).reshape(len(DAYS), -1), strict=True))
    return pa.table({"id": [f"s{n}" for n in range(count // len(DAYS))], **days})


def sensor(count: int) -> pa.Table:
    minutes = pa.array(np.datetime64("2000-01-01", "s") + 60 * np.arange(count))
    stamps = pc.binary_join_element_wise(minutes.cast(pa.string()), "+01:00", "")
    return pa.table({"timestamp": stamps, "value": _values(count)})


CASES = {
    "long": (long, ","),
    "long, Parquet": (long, None),
    "long, shuffled, 31.01.2020;1,5": (european, ";"),
    "wide, 1,000 rows": (wide, ","),
    "a row for each series": (across, ","),
    "one series, times with offsets": (sensor, ","),
}


def write(case: str, count: int, path: Path) -> None:
    make, delimiter = CASES[case]
    if delimiter is None:
        table = make(count)
        pq.write_table(table.set_column(1, "ds", table["ds"].cast(pa.timestamp("ns"))), path)
        return
    options = pa.csv.WriteOptions(delimiter=delimiter, quoting_style="none")
    pa.csv.write_csv(make(count), path, options)


def measure(path: Path, count: int) -> tuple[float, float, float]:
    logging.disable(logging.WARNING)  # The line on what was read would break up the table.
    wall, cpu = time.perf_counter(), time.process_time()
    data = read_series(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    assert sum(map(len, data.series.values())) == count
    return wall, cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    print(f"{'file':32}{'values':>12}{'MB':>6}{'seconds':>9}{'CPU s':>7}{'peak GB':>9}")
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "series.csv")
        for case in CASES:
            for count in (10**6, 10**7):
                in_fresh_process(write, case, count, path)
                wall, cpu, peak = in_fresh_process(measure, path, count)
                size = path.stat().st_size / 1e6
                print(
                    f"{case:32}{count:12,}{size:6.0f}{wall:9.2f}{cpu:7.2f}{peak:9.2f}", flush=True
                )
