"""Trained scores against coverage of the benchmark."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mixpick.analysis.benchmark_coverage import (
    FEWEST_GENERATORS,
    benchmark_coverage,
    finding,
    rank_correlation,
)
from mixpick.analysis.coverage import METHOD
from mixpick.analysis.results import Kind, Results, Unavailable
from mixpick.analysis.samples import Sources
from mixpick.benchmark.benchmarks import Benchmark
from mixpick.formatting import listed
from mixpick.report.figures.panels import (
    BLUE,
    WIDE,
    Margins,
    Panels,
    ratio_ticks,
    room_for,
    shorten,
)

_NUMBER: dict[str, Any] = {"ha": "center", "va": "center_baseline", "size": 6.5, "color": "white"}


def coverage(results: Results, sources: Sources, benchmark: Benchmark) -> Panels:
    scores = {
        model: {
            results.corpora[name].generators[0]: results.score(model, name)
            for name in results.trained(model, Kind.GENERATOR)
        }
        for model in results.models
    }
    scores = {model: own for model, own in scores.items() if len(own) >= FEWEST_GENERATORS}
    if not scores:
        raise Unavailable(f"it needs runs on at least {FEWEST_GENERATORS} single generators")
    generators = sorted({name for own in scores.values() for name in own})
    covered = benchmark_coverage(benchmark, sources, generators)
    findings = {
        model: finding(model, rank_correlation(covered, own)) for model, own in scores.items()
    }
    reading = (
        f"ρ is the rank correlation of coverage with CRPS over {len(generators)} generators, and "
        "would be −1 if coverage foretold their order."
    )
    plate = Panels(
        "coverage",
        "Does coverage predict the scores?",
        f"{' '.join(findings.values())} {reading} Coverage is the share of a sample of the "
        "benchmark's windows, all before their test periods, as mixpick audit measures it "
        f"without training. {METHOD}",
        panels=len(scores),
        size=(WIDE, max(3.0, 0.15 * len(generators) + 1.1)),
        footer=" ".join([*findings.values(), reading]),
    )
    margins = Margins(left=0.7, right=room_for(generators) + 0.3)
    for model, own in scores.items():
        points = listed(f"{name} {covered[name]:.0%} and {own[name]:.3f}" for name in own)
        axes = plate.panel(model, f"{findings[model]} Coverage and CRPS: {points}.", margins)
        across, up = np.array([(covered[name], score) for name, score in own.items()]).T
        pad = max(1.01, (up.max() / up.min()) ** 0.07)
        low, high = up.min() / pad, up.max() * pad
        right = 1.08 * max(across.max(), 0.05)
        axes.plot(across, up, "o", color=BLUE, ms=10.5, mec="white", mew=0.6, clip_on=False)
        axes.set(yscale="log", ylim=(low, high), xlim=(0, right), ylabel="Normalised CRPS")
        axes.set_xlabel("Benchmark windows covered")
        ratio_ticks(axes.yaxis, low, high)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid()
        for place, name in enumerate(sorted(own, key=lambda name: -covered[name]), start=1):
            axes.text(covered[name], own[name], str(place), **_NUMBER)
            height = 1 - (place - 0.5) / len(own)
            key: dict[str, Any] = {"va": "center", "size": 8, "transform": axes.transAxes}
            axes.text(1.11, height, str(place), ha="right", color=BLUE, weight="bold", **key)
            axes.text(1.14, height, shorten(name), **key)
    return plate
