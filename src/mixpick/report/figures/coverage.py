"""Trained scores against coverage of the benchmark."""

from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mixpick.analysis.benchmark_coverage import Correlation, Coverage
from mixpick.analysis.coverage import IGNORED, NEIGHBOURS, OWN_SHARE
from mixpick.analysis.features import FEATURES
from mixpick.analysis.stored import Missing, require
from mixpick.formatting import listed, with_minus
from mixpick.report.figures.panels import (
    BLUE,
    WIDE,
    Margins,
    Panels,
    ratio_ticks,
    room_for,
    shorten,
)

METHOD = (
    f"Windows are described by {len(FEATURES) - len(IGNORED)} features that ignore level and "
    f"scale. A generator covers a window if the window is no farther from the generator's "
    f"{NEIGHBOURS} nearest windows of that length than {OWN_SHARE:.0%} of the generator's own "
    "windows are. Distances are relative to the spacing of those neighbours."
)
_NUMBER: dict[str, Any] = {"ha": "center", "va": "center_baseline", "size": 6.5, "color": "white"}


def finding(model: str, correlation: Correlation | None) -> str:
    """A sentence on the correlation of coverage with an error, where below zero is a success."""
    if correlation is None:
        return f"For {model}, coverage predicts nothing: it, or the score, is the same for all."
    if correlation.high < 0:
        claim = "more coverage goes with a lower error"
    elif correlation.low > 0:
        claim = "coverage misleads, since more of it goes with a higher error"
    else:
        claim = "coverage is not shown to predict the score"
    value, low, high = (with_minus(f"{number:+.2f}") for number in astuple(correlation))
    return f"For {model}, {claim}: ρ = {value}, with a 95% interval of [{low}, {high}]."


def coverage(stored: Coverage | Missing) -> Panels:
    found = require(stored)
    covered, scores, generators = found.shares, found.scores, list(found.shares)
    findings = {model: finding(model, each) for model, each in found.correlations.items()}
    counts = " or ".join(map(str, sorted({len(own) for own in scores.values()})))
    reading = (
        f"ρ is the rank correlation of coverage with CRPS over {counts} generators, and "
        "would be −1 if coverage predicted their order."
    )
    panels = Panels(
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
        axes = panels.panel(model, f"{findings[model]} Coverage and CRPS: {points}.", margins)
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
    return panels
