"""The GPU's figures, in parts of at most eight minutes. Each writes PART.json as it goes.

    python benchmarks/gpu.py PART [--gift-eval FOLDER]

It needs mixpick's dependencies other than Snakemake, but no installed mixpick and no network.
See docs/gpu.md.
"""
# ruff: noqa: E402

import argparse
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

STARTED = time.monotonic()
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

import models
import torch

import mixpick
from mixpick.benchmark.trained import as_predictor
from mixpick.check.speed import training_speed
from mixpick.check.subject import Subject
from mixpick.corpus.manifest import Corpus
from mixpick.files import read_json, write_json
from mixpick.models import devices
from mixpick.store.results import Machine
from mixpick.study.check_command import check, subjects_of
from mixpick.study.schema import UPSTREAM_MODELS, Study
from mixpick.study.speeds import subject_of

Figures = Iterator[dict[str, Any]]
LIMIT_SECONDS = 475
UPSTREAM_PACKAGES = {"chronos": "chronos", "moirai": "uni2ts"}
SCOUT_WIDTHS = (128, 256, 384, 512, 768)
FEWEST_SCOUT_STEPS = 1500  # As many as scout-short.yaml takes.


def scout(width: int, batch: int) -> dict[str, Any]:
    network = {"width": width, "depth": max(1, width // 64), "heads": max(1, width // 64)}
    return {
        "extends": "scout",
        "length": 2048,
        "network": network | {"head_width": width},
        "training": {"steps": 1, "batch": batch, "leads": 16},
    }


@dataclass
class Bench:
    options: argparse.Namespace
    device: torch.device
    scratch: Path

    def size(self, full: Any, small: Any) -> Any:
        return small if self.options.small else full

    def study(self, **models: Any) -> Study:
        narrow = {"network": {"width": 64, "depth": 1}, "training": {"batch": 16}}
        shrunk = self.size({}, dict.fromkeys(UPSTREAM_MODELS, narrow))
        default_scout = {"scout": {"training": {"steps": 1}}}
        return mixpick.load_study("paper", {"models": shrunk | default_scout | models})

    @cached_property
    def benchmark(self) -> mixpick.Benchmark:
        if not self.options.gift_eval:
            raise mixpick.MixpickError("this part scores a model: name a folder with --gift-eval")
        return mixpick.Benchmark.open(self.options.gift_eval)

    def steps_in_time(self, subject: Subject, corpus: Corpus) -> tuple[int, float]:
        """How many steps fit the training time, and the share of it spent waiting for batches."""
        speed = training_speed(subject, corpus, self.device, self.scratch / "timed")
        return max(2, int(self.options.seconds * speed.steps_per_second)), speed.waiting


def checked(bench: Bench) -> Figures:
    machine = Machine(torch.get_num_threads(), bench.device.type)
    yield {"found": check(subjects_of(bench.study()), machine).splitlines()}


def beside_upstream(model: str, measure: Callable[..., dict[str, float]], bench: Bench) -> Figures:
    installed, subject = bool(find_spec(UPSTREAM_PACKAGES[model])), subject_of(bench.study(), model)
    rates = measure(subject, bench.device, bench.size(3, 1), bench.scratch, installed)
    ratios = {name: rates["mixpick"] / rate for name, rate in rates.items() if name != "mixpick"}
    yield {"per_second": rates, "ratios": ratios or f"{UPSTREAM_PACKAGES[model]} is not installed"}


def hours(bench: Bench) -> Figures:
    """The paper's runs, at the speeds that the four parts before have written."""
    paper, total = bench.study(), 0.0
    for model in UPSTREAM_MODELS:
        parts = [read_json(bench.options.out / f"{model}-{x}.json") for x in WORKS]
        if not all(x["finished"] and x["small"] == bench.options.small for x in parts):
            raise mixpick.MixpickError(f"run {model}'s parts first, to their end and at this size")
        examples, series = (part["per_second"]["mixpick"] for part in parts)
        settings = paper.model(model)
        steps = examples / settings.training.batch
        seconds = settings.training.steps / steps + paper.benchmark.kind.size[0] / series
        total += (own := seconds / 3600 * sum(run.model == model for run in paper.runs))
        yield {model: {"hours": own, "tflops": steps * settings.step_flops(paper.length) / 1e12}}
    yield {"hours": total}


def trained_and_scored(bench: Bench, subject: Subject, corpus: Corpus, **forecast: Any) -> Figures:
    from accuracy import measure

    steps, waiting = bench.steps_in_time(subject, corpus)
    settings = subject.settings.plain()
    settings["training"] |= {"steps": steps, "warmup_steps": steps // 20}
    settings["forecast"] |= forecast
    yield {"network": settings["network"], "steps": steps, "waiting_for_batches": waiting}
    run = bench.options.out / bench.options.part
    model = mixpick.train(subject.kind, settings, corpus, 42, run, device=bench.device.type)
    record = read_json(run / "training.json")
    yield {key: record[key] for key in ("seconds", "parameters", "windows_seen", "skipped_steps")}
    predictor = as_predictor(model, bench.benchmark.name)
    tasks = map(bench.benchmark.load, bench.benchmark.tasks[: bench.size(None, 2)])
    crps, mase, coverage = zip(*(measure(predictor, task) for task in tasks), strict=True)
    yield {
        "tasks": len(crps),
        "crps": geometric_mean(crps),
        "mase": geometric_mean(mase),
        "coverage": fmean(coverage),
    }


def corpus_for(bench: Bench, name: str, length: int) -> Corpus:
    assert bench.benchmark.tasks  # Opened now, so that a wrong folder costs no training.
    return models.generated_corpus(bench.scratch, name, bench.size(500_000, 500), length)


def moirai_on(name: str, bench: Bench) -> Figures:
    subject = subject_of(bench.study(), "moirai")
    yield from trained_and_scored(bench, subject, corpus_for(bench, name, subject.length))


def largest_scout(bench: Bench) -> Figures:
    """The widest that still takes enough steps, judged from the speed of a middling one."""
    widths, batch = bench.size((SCOUT_WIDTHS, 256), ((32, 64, 128), 8))
    study = bench.study(**{f"w{width}": scout(width, batch) for width in widths})
    ladder = [subject_of(study, f"w{width}") for width in widths]
    middle = ladder[len(ladder) // 2]
    corpus = corpus_for(bench, "mixplus", middle.length)

    def flops(subject: Subject) -> float:
        return subject.settings.step_flops(subject.length)

    affordable = bench.steps_in_time(middle, corpus)[0] * flops(middle)
    fewest = bench.size(FEWEST_SCOUT_STEPS, 20)
    fitting = [each for each in ladder if affordable / flops(each) >= fewest] or ladder[:1]
    torch.compiler.reset()
    yield from trained_and_scored(bench, fitting[-1], corpus, widen=1.05, non_negative=True)


WORKS = {"training": models.training_rates, "forecasting": models.forecast_rates}
PARTS: dict[str, Callable[[Bench], Figures]] = {
    "check": checked,
    **{
        f"{model}-{work}": partial(beside_upstream, model, measure)
        for model in UPSTREAM_MODELS
        for work, measure in WORKS.items()
    },
    "hours": hours,
    **{f"moirai-{name}": partial(moirai_on, name) for name in ("mixed11", "mixplus")},
    "scout": largest_scout,
}


def run_part(options: argparse.Namespace) -> None:
    devices.use_threads(options.threads)
    device = devices.require_device(options.device)
    file = options.out / f"{options.part}.json"
    figures = {"hardware": devices.hardware(device), "torch": torch.__version__}
    figures |= {"small": options.small, "finished": False}
    write_json(file, figures)
    with tempfile.TemporaryDirectory() as scratch:
        for more in PARTS[options.part](Bench(options, device, Path(scratch))):
            write_json(file, figures := figures | more)
    write_json(file, figures | {"finished": True, "part_seconds": time.monotonic() - STARTED})
    print(f"{file}\n{file.read_text()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--out", type=Path, default=Path("results/_gpu-figures"))
    parser.add_argument("--gift-eval", type=Path, help="GIFT-Eval, or a part of it, to score on")
    parser.add_argument("--seconds", type=float, default=150, help="each model's training time")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--small", action="store_true", help="rehearse on tiny models")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"{options.part} ran out of time"))
    signal.alarm(max(1, round(LIMIT_SECONDS - (time.monotonic() - STARTED))))
    try:
        run_part(options)
    except mixpick.MixpickError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
