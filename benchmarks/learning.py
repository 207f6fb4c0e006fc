"""A finished study's normalised CRPS, beside that of the same models with untrained weights.

python3 bootstrap.py python benchmarks/learning.py [STUDY]
"""

import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import pandas as pd

from mixpick.benchmark.evaluation import Benchmark, score_task
from mixpick.benchmark.leaderboard import CRPS, read_results
from mixpick.benchmark.trained import trained_model
from mixpick.models.registry import new_trainee
from mixpick.study.loading import load_study, results_folder


def main() -> None:
    study = load_study(sys.argv[1:])
    results = results_folder(study)
    folder = study.benchmark.local_copy() or results / "benchmark"
    benchmark = Benchmark.prepared(results / "benchmark.json", folder)
    baseline = read_results(results / "baseline" / "all_results.csv")[CRPS]
    runs = pd.read_csv(results / "scores.csv").groupby(["corpus", "model", "seed"])["crps"]
    scores = runs.agg(geometric_mean)
    for model in study.model_names:
        settings = study.model(model)
        for seed in study.seeds:
            with tempfile.TemporaryDirectory() as weights:
                new_trainee(model, settings.plain(), seed).save(Path(weights))
                forecast = settings.forecast.plain()
                untrained = trained_model(weights, model, forecast, seed, study.device, code=None)
            scores["untrained", model, seed] = geometric_mean(
                score_task(untrained, benchmark.load(task))["row"][CRPS] / baseline[task.key]
                for task in benchmark.tasks
            )
    print(scores.unstack(["model", "seed"]).to_string(float_format="{:.3f}".format, na_rep=""))


if __name__ == "__main__":
    main()
