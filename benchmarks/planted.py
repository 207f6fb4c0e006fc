"""Does the search recover a planted answer? The benchmark is drawn from two of the generators.

    python3 bootstrap.py python benchmarks/planted.py [GENERATOR GENERATOR]

The search is that of examples/search.yaml, with the example MLP for a model.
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
from mixpick.search.proposal import propose
from mixpick.search.proxy import run_proxy
from mixpick.study.loading import load_study

EXAMPLES = Path(__file__).parents[1] / "examples"


def planted_benchmark(generators: list[str], length: int, seed: int) -> Benchmark:
    tasks = [Task(f"{name}/D/short", name, "D", "short", "Planted", 24, 1) for name in generators]
    series = {name: mixpick.generate(name, 100, length=length, seed=seed) for name in generators}
    return Benchmark("planted", tasks, lambda task: Windows(task, list(series[task.folder])))


def main() -> None:
    use_threads(1)
    planted = sys.argv[1:] or ["chaotic", "waveform"]
    study = load_study([EXAMPLES / "search.yaml", EXAMPLES / "own-model.yaml"])
    search, settings = study.search, study.search.proxy_settings(study.model("mlp"))
    for seed in study.seeds:
        # Another seed, so that no series of the benchmark is in a corpus.
        benchmark = planted_benchmark(planted, study.length, 1000 + seed)
        with tempfile.TemporaryDirectory() as scratch:
            shards = {name: [Path(scratch, f"{name}.arrow")] for name in search.over}
            for name, (path,) in shards.items():
                write_generated(path, name, study.windows, length=study.length, seed=seed)
            proxies = [Path(scratch, f"{index}.json") for index in range(search.proxies)]
            sizes = {"windows": study.windows, "validation_series": search.validation_series}
            for index, out in enumerate(proxies):
                run_proxy(
                    "mlp",
                    settings,
                    shards,
                    benchmark,
                    out,
                    work=Path(scratch, "work"),
                    index=index,
                    seed=seed,
                    **sizes,
                )
            out = Path(scratch, "learned.json")
            propose("learned", proxies, [task.key for task in benchmark.tasks], out)
            weights = read_json(out)["weights"]
        share = sum(weights.get(name, 0) for name in planted)
        print(f"seed {seed}: {' and '.join(planted)} get {share:.0%} of {weights}", flush=True)


if __name__ == "__main__":
    main()
