"""What each further family and each augmentation is worth, on validation windows.

    python3 bootstrap.py python benchmarks/worth.py

The proxies of benchmarks/studies/wide-search.yaml train on `mixed11`, on
three parts of it to one of a family, and on each augmentation of it.
All see the same three seeds.
"""

import tempfile
from pathlib import Path

import numpy as np

from mixpick.analysis.intervals import DataSets, interval
from mixpick.corpus.synthetic import write_generated
from mixpick.files import read_json
from mixpick.generators.registry import AUGMENTATIONS, GENERATORS, papers_generators
from mixpick.models.devices import use_threads
from mixpick.search.proxy import run_proxy
from mixpick.study.loading import load_study

STUDY = Path(__file__).with_name("studies") / "wide-search.yaml"
SEEDS = (42, 43, 44)


def main() -> None:
    use_threads(1)
    changed = {kind: {"kind": kind, "of": "mixed11"} for kind in AUGMENTATIONS}
    study = load_study(STUDY, {"augmentations": changed})
    settings = study.search.proxy_settings(study.model("scout"))
    benchmark = study.benchmark.kind.open(study.benchmark)

    def log_scores(mixture: dict[str, int]) -> tuple[np.ndarray, list[str]]:
        """Of shape (seeds, tasks), and the tasks."""
        with tempfile.TemporaryDirectory() as scratch:
            shard, out, scores = Path(scratch, "all.arrow"), Path(scratch, "scores.json"), []
            length = study.length_of("scout")
            write_generated(shard, mixture, study.windows, length=length, study=study, threads=1)
            for seed in SEEDS:
                run_proxy(
                    "scout",
                    settings,
                    {"all": [shard]},
                    benchmark,
                    out,
                    work=Path(scratch, "work"),
                    weights=mixture,
                    counts={"all": study.windows},
                    seeds=[seed],
                    validation_series=study.search.validation_series,
                )
                scores.append(read_json(out)["crps"])
        return np.log([list(each.values()) for each in scores]), list(scores[0])

    base, tasks = log_scores({"mixed11": 1})
    datasets = DataSets(task.split("/")[0] for task in tasks)
    trials = {x: {"mixed11": 3, x: 1} for x in GENERATORS if x not in papers_generators()}
    print("| Added to `mixed11` | CRPS | 95% interval |\n|---|--:|--:|")
    for name, mixture in (trials | {kind: {kind: 1} for kind in AUGMENTATIONS}).items():
        scores, _ = log_scores(mixture)
        change, bounds = np.expm1(scores.mean() - base.mean()), interval(scores, base, datasets)
        print(f"| `{name}` | {change:+.1%} | {bounds.low:+.1%} to {bounds.high:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
