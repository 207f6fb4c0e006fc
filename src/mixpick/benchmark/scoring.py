"""A reference's scores on a benchmark, whether they are computed or read from a leaderboard."""

from pathlib import Path
from typing import Any

from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.evaluation import FORMAT_VERSION, evaluate
from mixpick.benchmark.leaderboard import write_results
from mixpick.benchmark.references import is_scores, leaderboard_rows
from mixpick.files import write_json
from mixpick.models.registry import load_forecaster


def score_reference(
    reference: str,
    benchmark: Benchmark,
    results: Path,
    details: Path,
    device: str,
    **resuming: Any,
) -> None:
    if is_scores(reference):
        write_results(results, leaderboard_rows(reference, benchmark.name, benchmark.tasks))
        write_json(details, {"format": FORMAT_VERSION, "benchmark": benchmark.name, "examples": []})
    else:
        forecaster = load_forecaster(reference, device=device)
        evaluate(forecaster, benchmark, results, details, **resuming)
