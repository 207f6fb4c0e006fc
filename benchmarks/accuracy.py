"""A model's normalised CRPS and MASE on a benchmark, and how often its 80% intervals hold.

python3 bootstrap.py python benchmarks/accuracy.py MODEL_FOLDER GIFT_EVAL_FOLDER
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, geometric_mean

import numpy as np

import mixpick
from mixpick.benchmark.evaluation import score_task
from mixpick.benchmark.leaderboard import CRPS, MASE
from mixpick.benchmark.metrics import Forecast
from mixpick.benchmark.naive import seasonal_naive
from mixpick.benchmark.predictor import Predictor
from mixpick.benchmark.trained import as_predictor
from mixpick.benchmark.windows import Windows


def measure(predictor: Predictor, windows: Windows) -> tuple[float, float, float]:
    """CRPS and MASE over seasonal naive's, and the share of values within the outer deciles."""
    inside = []

    def forecast_and_count(windows: Windows) -> Iterator[Forecast]:
        for chunk, forecast in zip(windows.chunks(), predictor.forecast(windows), strict=True):
            labels = windows.labels[chunk]
            inside.append(((forecast["0.1"] <= labels) & (labels <= forecast["0.9"])).sum())
            yield forecast

    ours = score_task(replace(predictor, forecast=forecast_and_count), windows)["row"]
    naive = score_task(seasonal_naive(), windows)["row"]
    coverage = sum(inside) / np.isfinite(windows.labels).sum()
    return ours[CRPS] / naive[CRPS], ours[MASE] / naive[MASE], coverage


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    benchmark = mixpick.Benchmark.open(sys.argv[2])
    predictor = as_predictor(mixpick.load_forecaster(sys.argv[1]), benchmark.name)
    crps, mase, coverage = zip(
        *(measure(predictor, benchmark.load(task)) for task in benchmark.tasks), strict=True
    )
    print(
        f"{len(crps)} tasks: CRPS {geometric_mean(crps):.3f}, MASE {geometric_mean(mase):.3f}, "
        f"80% intervals cover {fmean(coverage):.1%}"
    )


if __name__ == "__main__":
    main()
