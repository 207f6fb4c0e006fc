"""The shipped scout beside statsforecast's AutoETS, and `mixpick forecast` on one series and many.

python3 bootstrap.py --group benchmark python benchmarks/forecast_speed.py [peer] [one] [many]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import mixpick
from mixpick.benchmark.leaderboard import CRPS
from mixpick.benchmark.settings import BenchmarkSettings

DAYS, HORIZON = 730, 28


def peer() -> None:
    """One thread each. AutoETS is told the season, which is a week for daily series."""
    from dataclasses import replace

    import torch

    torch.set_num_threads(1)
    settings = BenchmarkSettings.parse({"origin": "embedded-wide", "competition_series": 100})
    whole = settings.kind.open(settings)
    for freq, season in (("D", 7), ("M", 12)):
        tasks = [task for task in whole.tasks if task.freq == freq]
        series = {replace(task, season=season): whole.load(task).series for task in tasks}
        benchmark = mixpick.Benchmark.from_series("embedded-wide", series)
        count = sum(len(benchmark.load(task)) for task in benchmark.tasks)
        naive, speeds = mixpick.evaluate("seasonal-naive", benchmark), []
        for name in ("auto-ets", "scout"):
            model = mixpick.load_forecaster(name, device="cpu")
            model.predict([np.arange(60.0) % 7], 3)  # Neither pays for loading its compiled code.
            started = time.process_time()
            rows = mixpick.evaluate(model, benchmark)
            speeds.append(count / (time.process_time() - started))
            crps = geometric_mean(a[CRPS] / b[CRPS] for a, b in zip(rows, naive, strict=True))
            print(f"{freq}, {len(tasks)} tasks, {count} forecasts, {name}: ", end="")
            print(f"CRPS {crps:.3f}, {speeds[-1]:,.0f} series a second")
        print(f"{freq}: {speeds[1] / speeds[0]:.1f} times as fast")


def write_sales(path: Path, count: int) -> None:
    """A long table, as a database would export it."""
    random, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=DAYS).to_numpy()
    schema = pa.schema({"unique_id": pa.string(), "ds": pa.timestamp("ns"), "y": pa.float64()})
    with pq.ParquetWriter(path, schema) as file:
        for start in range(0, count, 1000):
            names = pa.array([f"item_{number:06d}" for number in range(start, count)[:1000]])
            week = random.uniform(0.5, 1.5, (len(names), 7))[:, np.arange(DAYS) % 7]
            level = np.exp(random.normal(0, 0.01, week.shape).cumsum(1))
            sales = random.poisson(random.uniform(1, 200, (len(names), 1)) * week * level)
            ids = names.take(np.arange(len(names)).repeat(DAYS))
            file.write_table(
                pa.table([ids, np.tile(days, len(names)), sales.ravel() * 1.0], schema=schema)
            )


def command(count: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_sales(Path(folder, "sales.parquet"), count)
        words = [
            "mixpick",
            "forecast",
            "sales.parquet",
            f"--horizon={HORIZON}",
            "--out=out.parquet",
        ]
        seconds = []
        for _ in range(repeats):
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(words, cwd=folder).pid, 0)
            seconds.append(time.perf_counter() - started)
            if status:
                sys.exit("the command failed")
    print(
        f"{count:,} series: {median(seconds):.1f} s, {usage.ru_utime + usage.ru_stime:.1f} "
        f"CPU-seconds, {usage.ru_maxrss / 1e6:.2f} GB"
    )


if __name__ == "__main__":
    parts = {"peer": peer, "one": lambda: command(1, 5), "many": lambda: command(100_000, 1)}
    for part in sys.argv[1:] or parts:
        parts[part]()
