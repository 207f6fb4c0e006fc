"""What the sources look like: a gallery, and their place in feature space (Figure 1)."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from mixpick.analysis.features import FEATURES
from mixpick.analysis.results import REAL
from mixpick.analysis.source_features import POINTS_IN_GALLERY, WINDOWS_IN_GALLERY, Projection
from mixpick.analysis.stored import Missing, require
from mixpick.report.figures.panels import BLUE, FAINT, NARROW, ORANGE, Margins, Panels


def gallery(sources: dict[str, list[list[float | None]]]) -> Panels:
    panels = Panels(
        "gallery",
        "What the sources look like",
        f"Windows drawn at random from each source, cut to at most {POINTS_IN_GALLERY} points "
        "and scaled to their own range.",
        panels=len(sources),
        size=(NARROW, 1.9),
    )
    for source, values in sources.items():
        axes = panels.panel(source, f"Windows of {source}.", Margins(0.12, 0.12, 0.3, 0.1))
        windows = np.array(values, float)
        for row, window in enumerate(windows):
            low, high = np.fmin.reduce(window), np.fmax.reduce(window)
            scaled = (window - (low + high) / 2) / (high - low or 1)
            axes.plot(0.8 * scaled - row, color=ORANGE if source == REAL else BLUE, linewidth=0.5)
        axes.set(xlim=(0, windows.shape[1]), ylim=(0.5 - WINDOWS_IN_GALLERY, 0.5))
        axes.set_axis_off()
    return panels


def feature_space(stored: Projection | Missing) -> Panels:
    projection = require(stored)
    points = {name: np.array(each) for name, each in projection.points.items()}
    generators = [name for name in points if name != REAL]
    panels = Panels(
        "pca",
        "Generators in the feature space of real data",
        f"After the paper's Figure 1. Each dot is a window, described by {len(FEATURES)} features. "
        f"The principal components are fitted on the {len(points[REAL]):,} real windows alone, "
        "which are pale grey in every panel. Looking like real data is not the same as being good "
        "to train on."
        + " Most real windows are short, so the others are cut to their lengths."
        * projection.cut_short,
        panels=len(generators),
        size=(NARROW, 2.3),
    )
    ends = np.array([np.quantile(each, [0.005, 0.995], axis=0) for each in points.values()])
    low, high = ends.min(axis=(0, 1)) - 0.7, ends.max(axis=(0, 1)) + 0.7
    for name in generators:
        first, second = np.median(points[name], axis=0)
        description = f"{name} centres on ({first:.1f}, {second:.1f}), and real data on (0, 0)."
        axes = panels.panel(name, description, Margins(0.52, 0.1, 0.32, 0.45))
        for source, colour, alpha in ((REAL, FAINT, 0.8), (name, BLUE, 0.45)):
            size = float(np.clip(150 / np.sqrt(len(points[source])), 1.5, 5))
            axes.plot(
                *points[source].T, ".", color=colour, alpha=alpha, ms=size, mew=0, rasterized=True
            )
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        for index, axis in enumerate((axes.xaxis, axes.yaxis)):
            axis.set_label_text(f"PC{index + 1} ({projection.explained[index]:.0%})", size=8)
            axis.labelpad = 1.5
            axis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    return panels
