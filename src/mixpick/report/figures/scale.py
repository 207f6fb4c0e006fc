"""What holds at other sizes: against the authors' full-size runs, and against compute."""

import numpy as np

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.release import MODELS
from mixpick.analysis.results import Results
from mixpick.formatting import listed, percent
from mixpick.report.figures.panels import (
    BLUE,
    COLOURS,
    FAINT,
    INK,
    MARKERS,
    WIDE,
    Margins,
    Panels,
    label_row,
    ratio_ticks,
    shorten,
    spread_apart,
)


def carry_over(results: Results, comparisons: Comparisons) -> Panels:
    shown = [
        each
        for each in comparisons.carry_over
        if MODELS.get(results.kinds[each.model], each.full_size) == each.full_size
    ]
    panels = Panels(
        "carry_over",
        "Does it carry over?",
        "Each of the paper's synthetic corpora, by its CRPS here and in the authors' full-size "
        "runs. Where the points rise from left to right, the ranking carries over. ρ is Spearman's "
        "rank correlation, with its 95% interval.",
        panels=len(shown),
        size=(WIDE, 3.2),
    )
    for each in shown:
        rho, (ours, theirs) = each.correlation, np.array(list(each.scores.values())).T
        axes = panels.panel(
            f"{each.model}: ρ = {rho.value:.2f} ({rho.low:.2f} to {rho.high:.2f})",
            listed(
                f"{name} {x:.2f} here and {y:.2f} at full size"
                for name, (x, y) in each.scores.items()
            ),
            Margins(right=1.0),
        )
        axes.set(xscale="log", yscale="log", ylabel=f"Full-size {each.full_size}")
        axes.set(xlim=(ours.min() / 1.05, ours.max() * 1.05), xlabel="CRPS in this study")
        axes.set_ylim(low := theirs.min() / 1.05, high := theirs.max() * 1.05)
        rows = low * (high / low) ** spread_apart(np.log(theirs / low) / np.log(high / low), 0.06)
        for (name, (x, y)), row in zip(each.scores.items(), rows, strict=True):
            kind = results.corpora[name].kind
            axes.plot([x, ours.max() * 1.05], [y, row], color=FAINT, linewidth=0.4)
            axes.plot(x, y, MARKERS[kind], color=COLOURS[kind], zorder=3)
            label_row(axes, row, 3, shorten(name), size=7.5, annotation_clip=False)
        ratio_ticks(axes.xaxis, *axes.get_xlim())
        ratio_ticks(axes.yaxis, low, high)
    return panels


def against_compute(comparisons: Comparisons) -> Panels:
    panels = Panels(
        "compute",
        "The effect against compute",
        "The change in CRPS from one corpus to another, for each size of a model, with its 95% "
        "interval. Below zero, the first corpus is better. A hollow mark has no verdict.",
        panels=len(comparisons.scalings),
        size=(WIDE, 2.8),
    )
    for scaling in comparisons.scalings:
        pair = scaling.sizes[0].comparison
        axes = panels.panel(
            f"{scaling.kind}: {pair.a} against {pair.b}",
            listed(f"{size.model} {percent(size.comparison.change)}" for size in scaling.sizes),
            Margins(left=0.7),
        )
        axes.axhline(0, color=INK, linewidth=0.7)
        points = [(size.operations, 100 * size.comparison.change) for size in scaling.sizes]
        axes.plot(*zip(*points, strict=True), color=BLUE, linewidth=0.7)
        for size, (x, y) in zip(scaling.sizes, points, strict=True):
            if bounds := size.comparison.interval:
                axes.vlines(x, 100 * bounds.low, 100 * bounds.high, color=BLUE)
            fill = "white" if size.comparison.adjusted_p is None else BLUE
            axes.plot(x, y, "o", color=BLUE, mfc=fill, zorder=3)
            axes.annotate(shorten(size.model), (x, y), (5, 5), textcoords="offset points", size=7.5)
        axes.set(xscale="log", xlim=(points[0][0] / 2, points[-1][0] * 4))
        ratio_ticks(axes.xaxis, *axes.get_xlim())
        axes.set(xlabel="Operations in one run's training", ylabel="Change in CRPS, %")
    return panels
