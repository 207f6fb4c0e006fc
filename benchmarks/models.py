"""Training and forecasting at the paper's model sizes, beside upstream in the same run.

    python bootstrap.py --group benchmark python benchmarks/models.py

On a GPU this takes the paper's batches, and on a CPU a small part of each. gpu.py runs the same
comparisons in parts.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import torch

import mixpick
from mixpick.check.subject import Subject
from mixpick.corpus.manifest import Corpus, write_manifest
from mixpick.corpus.synthetic import write_generated
from mixpick.models.devices import compiles, hardware, require_device, use_threads
from mixpick.models.registry import load_forecaster, new_trainee
from mixpick.study.loading import load_study
from mixpick.study.schema import UPSTREAM_MODELS
from mixpick.study.speeds import subject_of
from mixpick.training.batches import batches
from mixpick.training.loop import Stepper

Work = Callable[[], int]
"""Does a piece of work, and returns how many windows or series it covered."""
CPU_BATCHES = {"chronos": 16, "moirai": 150}
SERIES = {"cpu": {"chronos": 16, "moirai": 128}, "cuda": {"chronos": 1024, "moirai": 8192}}
STEPS = 50_000


def rates(contenders: dict[str, Work], device: torch.device, rounds: int) -> dict[str, float]:
    """Items a second over `rounds` turns each, taken in alternation after a warm-up."""
    items, seconds = dict.fromkeys(contenders, 0), dict.fromkeys(contenders, 0.0)
    warm_up = 2 if device.type == "cuda" else 1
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


def generated_corpus(folder: Path, name: str, windows: int, length: int = 1024) -> Corpus:
    """Its one shard is `<name>.arrow` in `folder`."""
    shard, manifest = folder / f"{name}.arrow", folder / f"{name}.json"
    write_generated(shard, name, windows, length=length)
    write_manifest(manifest, {name: windows}, {name: [shard]})
    return Corpus(manifest)


def precisions(device: torch.device) -> dict[str, bool]:
    """Upstream's variants, each with whether it is in bf16."""
    return {"as shipped": False} | ({"in bf16": True} if device.type == "cuda" else {})


def training_rates(
    subject: Subject, device: torch.device, rounds: int, scratch: Path, with_upstream: bool = True
) -> dict[str, float]:
    """Examples a second, of mixpick and of upstream's variants."""
    on_gpu, corpus = device.type == "cuda", generated_corpus(scratch, "mixed11", 10_000)
    batch = subject.settings.training.batch if on_gpu else CPU_BATCHES[subject.kind]
    trainee = new_trainee(subject.kind, subject.with_training(STEPS, batch=batch), seed=42)
    trainee.save(folder := scratch / subject.name)
    stepper = Stepper(trainee, 42, device, compiles(device))
    feed, steps = batches(trainee, corpus, 42, batch, range(STEPS), device), count()

    def ours() -> int:
        # Many steps on a GPU, or batches cut ahead during upstream's turn would come free.
        repeats = 200 if on_gpu else 1
        for _ in range(repeats):
            stepper(next(steps), next(feed))
        return repeats * batch

    contenders = {"mixpick": ours}
    if with_upstream:
        import upstream

        np.random.seed(0)  # noqa: NPY002 (upstream draws from the global state)
        train = partial(upstream.TRAINING[subject.kind], folder, scratch / "mixed11.arrow", batch)
        contenders |= {name: train(device, bf16) for name, bf16 in precisions(device).items()}
    return rates(contenders, device, rounds)


def forecast_rates(
    subject: Subject, device: torch.device, rounds: int, scratch: Path, with_upstream: bool = True
) -> dict[str, float]:
    """Series a second, of mixpick and of upstream's variants."""
    new_trainee(subject.kind, subject.with_training(1), seed=42).save(scratch / subject.name)
    folder, horizon = scratch / subject.name, subject.horizon
    model = load_forecaster(folder, device=device.type)
    windows = mixpick.generate("mixed11", SERIES[device.type][subject.kind], seed=1)

    def in_turns(forecast: Callable[[list[np.ndarray]], int]) -> Work:
        # A benchmark's batches differ in shape, and on a GPU a new shape may cost time.
        lengths = count(model.context, -3 if device.type == "cuda" else 0)
        return lambda: forecast(list(windows[:, -next(lengths) :]))

    contenders = {"mixpick": in_turns(lambda contexts: len(model.sample(contexts, horizon, 0)))}
    if with_upstream:
        import upstream

        load = partial(upstream.FORECASTING[subject.kind], folder, horizon, device)
        contenders |= {name: in_turns(load(bf16)) for name, bf16 in precisions(device).items()}
    return rates(contenders, device, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=UPSTREAM_MODELS, default=UPSTREAM_MODELS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    use_threads(options.threads)
    device, paper = require_device("auto"), load_study("paper")
    print(f"{hardware(device)}\n\n| work | upstream | its speed | mixpick | ratio |\n{'|---' * 5}|")
    works = {"training, examples/s": training_rates, "forecasting, series/s": forecast_rates}
    for model in options.models:
        for title, measure in works.items():
            with tempfile.TemporaryDirectory() as scratch:
                speeds = measure(subject_of(paper, model), device, options.rounds, Path(scratch))
            ours = speeds.pop("mixpick")
            for peer, theirs in speeds.items():
                figures = f"{theirs:,.2f} | {ours:,.2f} | {ours / theirs:.2f}x"
                print(f"| {model} {title} | {peer} | {figures} |")


if __name__ == "__main__":
    main()
