"""Scores against the share of real data, by domain and horizon, and beside the authors'."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mixpick.analysis.published_pairs import PublishedPairs
from mixpick.analysis.results import BASELINE, Kind, Results, Unavailable
from mixpick.analysis.stored import Missing, require
from mixpick.formatting import listed
from mixpick.report.figures.panels import (
    BLUE,
    COLOURS,
    FAINT,
    INK,
    MARKERS,
    MUTED,
    WIDE,
    Margins,
    Panels,
    ratio_ticks,
    shorten,
)
from mixpick.report.tables.authors import PAIRING_NOTE

_MOST_COLUMNS = 6
_DARKEST_EXCESS = 0.3


def real_share(results: Results) -> Panels:
    models = [model for model in results.models if results.trained(model, Kind.BLEND)]
    if not models:
        raise Unavailable("no corpus blends real and synthetic data")
    panels = Panels(
        "real_share",
        "Score against the share of real data",
        "Large marks are means, and small dots are single seeds. Shares are counted from the "
        "manifests. A line joins the corpora that draw on the same generators. The ranking says "
        "which of the differences hold.",
        panels=len(models),
        size=(WIDE, 2.9),
    )
    for model in models:
        corpora = {name: results.corpora[name] for name in results.sweep(model)}
        points = {name: (x.real_share, results.score(model, name)) for name, x in corpora.items()}
        values = listed(f"{score:.3f} at {share:.0%}" for share, score in sorted(points.values()))
        axes = panels.panel(model, f"CRPS of {model} by real share: {values}.", Margins(left=0.7))
        blended = (corpora[name].generators for name in results.trained(model, Kind.BLEND))
        for generators in dict.fromkeys(blended):
            line = [points[name] for name, x in corpora.items() if x.generators in (generators, ())]
            axes.plot(*np.transpose(sorted(line)), color=FAINT)
        for name, (share, score) in points.items():
            kind, seeds = corpora[name].kind, results.seed_scores(model, name, "CRPS")
            axes.plot(np.full(len(seeds), share), seeds, ".", color=INK, markersize=3, zorder=4)
            axes.plot(share, score, MARKERS[kind], color=COLOURS[kind], markersize=7)
            top, label = (share, seeds.max()), shorten(name, 14)
            axes.annotate(label, top, (0, 7), textcoords="offset points", ha="center", size=8)
        axes.margins(y=0.18)
        low, high = axes.get_ylim()
        if low < 1 < high:
            axes.axhline(1, color=MUTED, linewidth=0.8, linestyle=(0, (3, 2)), label=BASELINE)
            axes.legend()
        axes.set(xlim=(-0.1, 1.1), xticks=np.linspace(0, 1, 5), xlabel="Real windows in the corpus")
        axes.set_ylabel("Normalised CRPS")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
    return panels


def domains(results: Results) -> Panels:
    cells = [
        (domain, term, mask)
        for domain in sorted(set(results.tasks["domain"]))
        for term in results.terms
        if (mask := results.tasks_in(domain, term)).any()
    ]
    labels = [f"{shorten(domain, 14)}, {term} ({mask.sum()})" for domain, term, mask in cells]
    margins = Margins(0.22 + 0.062 * max(map(len, labels)), 0.2, 0.9, 0.12)
    panels = Panels(
        "domains",
        "Domain by horizon",
        "Normalised CRPS, with the number of tasks in brackets. The best of each row is bold, and "
        f"a cell darkens as it falls behind, up to {_DARKEST_EXCESS:.0%}. A row holds few tasks, "
        "so these differences get no verdict.",
        panels=len(results.models),
        size=(WIDE, 0.22 * len(cells) + margins.top + margins.bottom),
    )
    shades = LinearSegmentedColormap.from_list("behind", ["#f7fafc", "#7fb2d6"])
    for model in results.models:
        sweep = results.sweep(model)
        candidates = sweep if len(sweep) > 1 else results.ranked(model)
        leaders = [name for name in results.ranked(model) if name in candidates][:_MOST_COLUMNS]
        names = [name for name in candidates if name in leaders]
        scores = np.array([[results.score(model, x, "CRPS", m) for x in names] for *_, m in cells])
        winners = listed(f"{x}: {names[i]}" for x, i in zip(labels, scores.argmin(1), strict=True))
        axes = panels.panel(model, f"The best corpus for {model} in {winners}.", margins)
        excess = scores / scores.min(axis=1, keepdims=True) - 1
        axes.pcolormesh(excess, cmap=shades, vmin=0, vmax=_DARKEST_EXCESS, ec="white", lw=1)
        for (row, column), score in np.ndenumerate(scores):
            weight = "normal" if excess[row, column] else "bold"
            text = f"{score:.2f}" if score < 100 else f"{score:.0e}"
            axes.text(column + 0.5, row + 0.53, text, ha="center", va="center", weight=weight)
        axes.set_yticks(np.arange(len(cells)) + 0.5, labels, color=INK)
        headings = [shorten(name, 12) for name in names]
        axes.xaxis.tick_top()
        axes.set_xticks(np.arange(len(names)) + 0.5, headings, color=INK, rotation=35)
        axes.tick_params(length=0)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
    return panels


def beside_published(stored: PublishedPairs | Missing) -> Panels:
    pairs = require(stored).pairs
    models = list(dict.fromkeys(pair.model for pair in pairs))
    panels = Panels(
        "beside_published",
        "Beside the authors' results",
        "Normalised CRPS, with a dot for each task and corpus. Below the diagonal, this study has "
        f"the lower error. {PAIRING_NOTE}",
        panels=len(models),
        size=(WIDE, 4.3),
    )
    for model in models:
        own = [pair for pair in pairs if pair.model == model]
        ours = np.concatenate([pair.ours.by_task["CRPS"] for pair in own])
        theirs = np.concatenate([pair.theirs.by_task["CRPS"] for pair in own])
        description = f"{model} is ahead of the authors' in {np.mean(ours < theirs):.0%} of cases."
        axes = panels.panel(model, description, Margins(left=0.7))
        limits = np.min([ours, theirs]) / 1.15, np.max([ours, theirs]) * 1.15
        axes.plot(limits, limits, color=MUTED, linewidth=0.8)
        axes.plot(theirs, ours, ".", color=BLUE, alpha=0.45, markeredgewidth=0)
        axes.set(xscale="log", yscale="log", xlim=limits, ylim=limits)
        axes.set(xlabel="The authors", ylabel="This study")
        for axis in (axes.xaxis, axes.yaxis):
            ratio_ticks(axis, *limits)
    return panels
