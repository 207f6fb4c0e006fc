"""Does the search recover a planted answer? The benchmark is drawn from two of the generators.

    python3 bootstrap.py python benchmarks/planted.py [GENERATOR GENERATOR]

The search is that of examples/search.yaml, on shorter windows and for fewer steps.
"""

import sys
import tempfile
from pathlib import Path

import mixpick
from mixpick.benchmark.evaluation import Benchmark
from mixpick.benchmark.tasks import Task
from mixpick.benchmark.windows import Windows
from mixpick.corpus.synthetic import write_generated
from mixpick.files import read_json
from mixpick.models.devices import use_threads
from mixpick.search.design import proxy_weights
from mixpick.search.proposal import propose
from mixpick.search.proxy import run_proxy
from mixpick.study.loading import load_study
from mixpick.weights import apportion

EXAMPLE = Path(__file__).parents[1] / "examples" / "search.yaml"
SHORT = {"length": 256, "network": {"patches_read": 4}, "training": {"steps": 600}}
WINDOWS = 10_000


def planted_benchmark(generators: list[str], length: int, seed: int) -> Benchmark:
    tasks = [Task(f"{name}/D/short", name, "D", "short", "Planted", 24, 1) for name in generators]
    series = {name: mixpick.generate(name, 100, length=length, seed=seed) for name in generators}
    return Benchmark("planted", tasks, lambda task: Windows(task, list(series[task.folder])))


def main() -> None:
    use_threads(1)
    planted = sys.argv[1:] or ["chaotic", "waveform"]
    study = load_study(EXAMPLE, {"models": {"scout": SHORT}})
    search, settings = study.search, study.search.proxy_settings(study.model("scout"))
    prior, length = search.prior_shares(), study.length_of("scout")
    for seed in study.seeds:
        # Another seed, so that no series of the benchmark is in a corpus.
        benchmark = planted_benchmark(planted, length, 1000 + seed)
        with tempfile.TemporaryDirectory() as scratch:
            shards = {name: [Path(scratch, f"{name}.arrow")] for name in search.over}
            for name, (path,) in shards.items():
                write_generated(path, name, WINDOWS, length=length, seed=seed, threads=1)
            proxies = [Path(scratch, f"{index}.json") for index in range(search.proxies)]
            for index, out in enumerate(proxies):
                weights = proxy_weights(prior, seed, index)
                run_proxy(
                    "scout",
                    settings,
                    shards,
                    benchmark,
                    out,
                    work=Path(scratch, "work"),
                    weights=weights,
                    counts=apportion(weights, WINDOWS),
                    seeds=[seed],
                    validation_series=search.validation_series,
                )
            out, tasks = Path(scratch, "learned.json"), [task.key for task in benchmark.tasks]
            propose("learned", proxies, tasks, prior, search.pull, out)
            found = read_json(out)
        leaders = sorted(found["weights"].items(), key=lambda item: -item[1])[:3]
        print(f"seed {seed}: {leaders}, explained {found['explained']:.0%}", flush=True)


if __name__ == "__main__":
    main()
