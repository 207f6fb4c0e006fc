"""Training and forecasting at the paper's model sizes, beside upstream in the same run.

    python bootstrap.py --group benchmark python benchmarks/models.py

On a GPU this takes the paper's batches, and also prints the share of the card's peak and the
paper study's projected GPU-hours. On a CPU it takes a small part of each batch.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np
import torch
import upstream

import mixpick
from mixpick.corpus.manifest import Corpus, write_manifest
from mixpick.corpus.synthetic import write_generated
from mixpick.models.devices import hardware, pick_device, use_threads
from mixpick.models.registry import MODELS, load_forecaster, new_trainee
from mixpick.study.costs import BENCHMARK_SIZES
from mixpick.study.loading import load_study
from mixpick.training.batches import batches
from mixpick.training.loop import Stepper

Work = Callable[[], int]
"""Does a piece of work, and returns how many windows or series it covered."""
CPU_BATCHES = {"chronos": 16, "moirai": 150}
SERIES = {"cpu": {"chronos": 16, "moirai": 128}, "cuda": {"chronos": 1024, "moirai": 8192}}
FORECASTS, HORIZON = BENCHMARK_SIZES["gift-eval"]


def rates(contenders: dict[str, Work], device: torch.device, rounds: int) -> dict[str, float]:
    """Items a second over `rounds` turns each, taken in alternation after a warm-up."""
    items, seconds = dict.fromkeys(contenders, 0), dict.fromkeys(contenders, 0.0)
    warm_up = 5 if device.type == "cuda" else 1
    for turn in range(warm_up + rounds):
        for name, work in contenders.items():
            started = time.perf_counter()
            done = work()
            if device.type == "cuda":
                torch.cuda.synchronize()
            if turn >= warm_up:
                items[name] += done
                seconds[name] += time.perf_counter() - started
    return {name: items[name] / seconds[name] for name in contenders}


def our_training(model: str, batch: int, corpus: Path, device: torch.device) -> Work:
    trainee = new_trainee(model, {"training": {"steps": 50_000, "batch": batch}}, seed=42)
    stepper = Stepper(trainee, 42, device, compiled=device.type == "cuda")
    feed, steps = batches(trainee, Corpus(corpus), 42, batch, range(50_000), device), count()

    def work() -> int:
        # Several steps on a GPU, or batches cut ahead during upstream's turn would come free.
        repeats = 20 if device.type == "cuda" else 1
        for _ in range(repeats):
            stepper(next(steps), next(feed))
        return repeats * batch

    return work


def report(title: str, speeds: dict[str, float]) -> float:
    ours = speeds.pop("mixpick")
    for peer, theirs in speeds.items():
        print(f"| {title} | {peer} | {theirs:,.2f} | {ours:,.2f} | {ours / theirs:.2f}x |")
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--peak-tflops", type=float, default=989, help="the card's, in dense bf16")
    options = parser.parse_args()
    use_threads(options.threads)
    device, paper = pick_device("auto"), load_study(["paper"])
    precisions = {"as shipped": False} | ({"in bf16": True} if device.type == "cuda" else {})
    print(f"{hardware(device)}\n\n| work | upstream | its speed | mixpick | ratio |\n{'|---' * 5}|")
    notes, hours = [], 0.0
    with tempfile.TemporaryDirectory() as scratch:
        shard, corpus = Path(scratch, "mixed11.arrow"), Path(scratch, "mixed11.json")
        write_generated(shard, "mixed11", 10_000)
        write_manifest(corpus, {"mixed11": 10_000}, {"mixed11": [shard]})
        for model in options.models:
            settings, folder = paper.model(model), Path(scratch, model)
            batch = settings.training.batch if device.type == "cuda" else CPU_BATCHES[model]
            new_trainee(model, {"training": settings.training.plain()}, seed=42).save(folder)
            trainers = {
                name: upstream.TRAINING[model](folder, shard, batch, device, bf16)
                for name, bf16 in precisions.items()
            }
            trainers["mixpick"] = our_training(model, batch, corpus, device)
            training = report(
                f"{model} training, examples/s", rates(trainers, device, options.rounds)
            )
            del trainers

            contexts = list(mixpick.generate("mixed11", SERIES[device.type][model], seed=1))
            ours = load_forecaster(folder)
            forecasters = {
                name: upstream.FORECASTING[model](folder, contexts, HORIZON, device, bf16)
                for name, bf16 in precisions.items()
            }
            forecasters["mixpick"] = lambda f=ours, c=contexts: len(f.sample(c, HORIZON, 0))
            speeds = rates(forecasters, device, options.rounds)
            forecasting = report(f"{model} forecasting, series/s", speeds)

            seconds = settings.training.steps * settings.training.batch / training
            seconds += FORECASTS / forecasting
            hours += seconds / 3600 * sum(run.model == model for run in paper.runs)
            tflops = settings.step_flops(paper.length) / settings.training.batch * training / 1e12
            notes.append(f"{model} trains at about {tflops / options.peak_tflops:.0%} of the peak")
    if device.type == "cuda":
        print(
            "", *notes, f"These models' runs of the paper's study: {hours:.1f} GPU-hours", sep="\n"
        )


if __name__ == "__main__":
    np.random.seed(0)  # noqa: NPY002 (upstream draws from the global state)
    main()
