"""The audit's figures."""

from itertools import islice

import numpy as np
from matplotlib.ticker import PercentFormatter

from mixpick.analysis.audit.covered import ANY, Covered
from mixpick.analysis.coverage import OWN_SHARE
from mixpick.formatting import listed
from mixpick.report.figures.coverage import METHOD
from mixpick.report.figures.panels import (
    BLUE,
    INK,
    MUTED,
    NARROW,
    ORANGE,
    ROW,
    WIDE,
    Margins,
    Panels,
    label_row,
    room_for,
)

_MOST_SHOWN = 8


def coverage(covered: Covered) -> Panels:
    shares = {ANY: covered.judged[ANY].mean()} | dict(
        zip(covered.shares.index, covered.shares, strict=True)
    )
    margins = Margins(room_for(shares), 0.55, 0.36, 0.55)
    panels = Panels(
        "coverage",
        "Which generators cover the series",
        f"{METHOD} So on its own windows a generator would reach the dashed line. Every series "
        "weighs the same.",
        panels=1,
        size=(WIDE, len(shares) * ROW + margins.top + margins.bottom),
    )
    values = listed(f"{name} {share:.0%}" for name, share in shares.items())
    axes = panels.panel(f"{len(covered.judged):,} series", f"Windows covered: {values}.", margins)
    for row, (name, share) in enumerate(shares.items()):
        weight = "bold" if name == ANY else "normal"
        axes.barh(row, share, 0.68, color=INK if name == ANY else BLUE)
        label_row(axes, row, -5, name, ha="right", weight=weight)
        label_row(axes, row, 30, f"{share:.0%}", ha="right", size=8, weight=weight)
    axes.axvline(OWN_SHARE, color=MUTED, linewidth=0.8, linestyle=(0, (3, 2)))
    axes.set(xlim=(0, 1), ylim=(len(shares) - 0.4, -0.6), yticks=[], xlabel="Windows covered")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="x")
    return panels


def uncovered(covered: Covered) -> Panels:
    shown = dict(islice(covered.farthest.items(), _MOST_SHOWN))
    panels = Panels(
        "uncovered",
        "What no generator covers",
        f"The least covered {len(shown)} of {len(covered.farthest):,} series, each by its window "
        "that is farthest from all generators. Real data, or a generator of your own, would have "
        "to teach these shapes.",
        panels=len(shown),
        size=(NARROW, 1.3),
    )
    for name, window in shown.items():
        axes = panels.panel(name, f"A window of {name}.", Margins(0.12, 0.12, 0.32, 0.12))
        values = window.astype(np.float64)
        axes.plot((values - values.min()) / np.ptp(values), color=ORANGE, linewidth=0.7)
        axes.set_axis_off()
    return panels
