"""A finished study's normalised CRPS, beside that of the same models with untrained weights.

python3 bootstrap.py python benchmarks/learning.py [STUDY]
"""

import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import pandas as pd

from mixpick.benchmark.evaluation import evaluate
from mixpick.benchmark.leaderboard import CRPS, TASK, read_results
from mixpick.models.registry import load_forecaster, new_trainee
from mixpick.study.loading import load_study
from mixpick.study.recipes import Recipes


def main() -> None:
    study = load_study(sys.argv[1:])
    results, benchmark = Recipes(study).layout.folder, Recipes(study).prepared(None).open()
    baseline = read_results(results / "baseline" / "all_results.csv")[CRPS]
    runs = pd.read_csv(results / "scores.csv").groupby(["corpus", "model", "seed"])["crps"]
    scores = runs.agg(geometric_mean)
    for model in study.model_names:
        settings = study.model(model)
        for seed in study.seeds:
            with tempfile.TemporaryDirectory() as weights:
                new_trainee(study.kind_of(model), settings.plain(), seed).save(Path(weights))
                forecast = settings.forecast.plain()
                untrained = load_forecaster(weights, forecast, study.device)
                untrained.seed = seed
            scores["untrained", model, seed] = geometric_mean(
                row[CRPS] / baseline[row[TASK]] for row in evaluate(untrained, benchmark)
            )
    print(scores.unstack(["model", "seed"]).to_string(float_format="{:.3f}".format, na_rep=""))


if __name__ == "__main__":
    main()
