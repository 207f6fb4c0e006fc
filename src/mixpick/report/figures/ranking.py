"""The ranking of the corpora, and how it moves between models."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import BASELINE, Kind, Results, Unavailable
from mixpick.analysis.verdicts import Verdict
from mixpick.formatting import listed, plural
from mixpick.report.figures.panels import (
    COLOURS,
    FAINT,
    INK,
    MARKERS,
    MUTED,
    ROW,
    WIDE,
    Margins,
    Panels,
    label_row,
    ratio_ticks,
    room_for,
    shorten,
)

SHORT_VERDICTS = {Verdict.ONE_SEED: "no verdict", Verdict.UNFAIR: "other budget"}


def ranking(results: Results, comparisons: Comparisons) -> Panels:
    caption = (
        f"CRPS over {plural(len(results.tasks), 'task')}, as a multiple of {BASELINE}'s. A bar is "
        "the 95% interval of the gap to the corpus in bold: if it crosses the solid line, the two "
        "are tied. A hollow mark has one seed, and so no verdict. A cross is a reference."
    )
    scale = "A small-scale study. " if results.scale_note else ""
    rows = len(results.all_references) + max(
        len(results.trained(model)) for model in results.models
    )
    margins = Margins(room_for([*results.all_references, *results.corpora]), 1.3, 0.36, 0.95)
    panels = Panels(
        "ranking",
        "Ranking",
        caption,
        panels=len(results.models),
        size=(WIDE, rows * ROW + margins.top + margins.bottom),
        footer=scale + caption,
    )
    for model in results.models:
        order = listed(f"{x} {results.score(model, x):.3f}" for x in results.ranked(model))
        axes = panels.panel(model, f"CRPS of {model}: {order}.", margins)
        _draw_ranking(axes, results, model, comparisons)
    return panels


def _draw_ranking(axes: Axes, results: Results, model: str, comparisons: Comparisons) -> None:
    contest, gaps = comparisons.contests[model]["CRPS"], comparisons.standing.gaps[model]
    best = results.score(model, contest.best)
    entries = [(results.reference_score(name), name, True) for name in gaps]
    entries += [(results.score(model, name), name, False) for name in results.trained(model)]
    entries.sort(key=lambda entry: entry[0])
    extent = [score for score, _, _ in entries]
    for row, (score, name, is_reference) in enumerate(entries):
        is_best = name == contest.best and not is_reference
        note, weight, bounds = "", "bold" if is_best else "normal", None
        if is_reference:
            bounds, colour, repeated = gaps[name].interval, INK, False
            axes.plot(score, row, "x", color=INK)
        else:
            kind, repeated = results.corpora[name].kind, len(results.runs_of(model, name)) > 1
            if not is_best:
                comparison = contest.between(name, contest.best)
                note = SHORT_VERDICTS.get(comparison.verdict, comparison.verdict)
                bounds = comparison.interval
            colour = COLOURS[kind]
            fill = colour if repeated else "white"
            axes.plot(score, row, MARKERS[kind], color=colour, mfc=fill, zorder=3)
        if bounds:
            ends = best * (1 + np.array([bounds.low, bounds.high]))
            extent += ends.tolist()
            axes.plot(ends, [row, row], color=colour, alpha=1 if repeated else 0.45)
        shade = MUTED if note in SHORT_VERDICTS.values() else INK
        label_row(axes, row, -5, shorten(name), ha="right", weight=weight)
        label_row(
            axes, row, 5, format(score, ".3f" if score < 10 else ".3g"), size=8, weight=weight
        )
        label_row(axes, row, 36, note, size=8, color=shade)
    axes.axvline(best, color=INK, linewidth=0.7)
    axes.axvline(1, color=FAINT, linewidth=0.9, linestyle=(0, (3, 2)), zorder=1)
    # One very wide interval runs off the edge instead of squeezing all the scores.
    low, high = max(min(extent), entries[0][0] / 1.3), min(max(extent), entries[-1][0] * 1.3)
    pad = max(1.02, (high / low) ** 0.05)
    low, high = low / pad, high * pad
    axes.set(xscale="log", xlim=(low, high), ylim=(len(entries) - 0.4, -0.6), yticks=[])
    axes.hlines(range(len(entries)), low, high, color="#eef1f4", linewidth=0.6, zorder=0)
    ratio_ticks(axes.xaxis, low, high)
    axes.set_xlabel("Normalised CRPS (lower is better)")
    axes.spines["left"].set_visible(False)
    kinds = [kind for kind in reversed(Kind) if results.trained(model, kind)]
    marks = [Line2D([], [], color=COLOURS[x], marker=MARKERS[x], linestyle="") for x in kinds]
    height = axes.get_position().height * axes.figure.bbox.height / axes.figure.dpi
    axes.legend(marks, kinds, loc="upper center", bbox_to_anchor=(0.5, -0.42 / height), ncols=2)


def rank_shift(results: Results, comparisons: Comparisons) -> Panels:
    shifts = comparisons.rank_shifts
    if not shifts:
        raise Unavailable("it needs two models that share at least three corpora")
    room, most = room_for(results.corpora) + 0.3, max(len(shift.ranks) for shift in shifts)
    panels = Panels(
        "rank_shift",
        "How ranks move between models",
        "Corpora by CRPS, best at the top. A steep line is a corpus that suits one model more than "
        "the other, though neighbouring ranks may be tied. ρ is Spearman's rank correlation.",
        panels=len(shifts),
        size=(WIDE, most * ROW + 0.8),
    )
    for shift in shifts:
        (one, other), ranks = shift.models, shift.ranks
        title = f"Rank correlation ρ = {shift.correlation:.2f}"
        moves = listed(f"{name} {left} and {right}" for name, (left, right) in ranks.items())
        axes = panels.panel(
            title, f"Ranks for {one} and {other}: {moves}.", Margins(room, room, 0.65, 0.15)
        )
        for name, (left, right) in ranks.items():
            kind = results.corpora[name].kind
            width = 0.8 if kind is Kind.GENERATOR else 1.8
            axes.plot([0, 1], [left, right], color=COLOURS[kind], marker=MARKERS[kind], lw=width)
            axes.text(-0.07, left, f"{shorten(name)}  {left}", ha="right", va="center")
            axes.text(1.07, right, f"{right}  {shorten(name)}", va="center")
        # Rows are taller in a panel of fewer corpora, but its headings stay level with the others.
        above = (1 - len(ranks) / most) / 2
        for x, model in enumerate((one, other)):
            axes.text(x, above, shorten(model), ha="center", weight="bold")
        axes.set(xlim=(-0.04, 1.04), ylim=(len(ranks) + 0.5, 0.5))
        axes.set_axis_off()
    return panels
