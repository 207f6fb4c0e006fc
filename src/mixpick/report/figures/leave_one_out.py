"""What each generator is worth to the even mixture."""

from matplotlib.ticker import MaxNLocator

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import EVEN_MIXTURE, Results
from mixpick.analysis.verdicts import Verdict
from mixpick.formatting import listed, percent, with_minus
from mixpick.report.figures.panels import (
    BLUE,
    INK,
    MUTED,
    ROW,
    WIDE,
    Margins,
    Panels,
    label_row,
    room_for,
    shorten,
)
from mixpick.report.figures.ranking import SHORT_VERDICTS
from mixpick.report.tables.leave_one_out import removals_counted


def worth(results: Results, comparisons: Comparisons) -> Panels:
    counted = removals_counted(comparisons)
    caption = (
        f"The change in CRPS when {EVEN_MIXTURE} loses one generator, with its 95% interval. Right "
        "of the line, the mixture is worse without the generator, so the generator helps. A mark "
        f"is filled if the change is significant after correcting for {counted} comparisons."
    )
    margins = Margins(room_for(results.left_out), 1.45, 0.36, 0.55)
    panels = Panels(
        "leave_one_out",
        "What each generator is worth",
        caption,
        panels=len(comparisons.removals),
        size=(WIDE, len(results.left_out) * ROW + margins.top + margins.bottom),
        footer="A small-scale study. " * bool(results.scale_note) + caption,
    )
    for model, by_metric in comparisons.removals.items():
        found = by_metric["CRPS"]
        changes = listed(f"{part} {percent(each.change)}" for part, each in found.items())
        axes = panels.panel(model, f"CRPS of {model} without {changes}.", margins)
        for row, (part, each) in enumerate(found.items()):
            settled = each.verdict in (Verdict.BETTER, Verdict.WORSE)
            colour = BLUE if settled else MUTED
            if each.interval:
                axes.plot([each.interval.low, each.interval.high], [row, row], color=colour)
            axes.plot(each.change, row, "o", color=colour, mfc=colour if settled else "white")
            verdict = SHORT_VERDICTS.get(each.verdict, each.verdict)
            label_row(axes, row, -5, shorten(part), ha="right")
            label_row(axes, row, 42, percent(each.change), ha="right", size=8)
            label_row(axes, row, 48, verdict, size=8, color=INK if settled else MUTED)
        axes.axvline(0, color=INK, linewidth=0.7, zorder=1)
        axes.set(ylim=(len(found) - 0.4, -0.6), yticks=[], xlabel="Change in CRPS without it")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(lambda value, _: with_minus(f"{100 * value:g}%"))
        axes.grid(axis="x")
        axes.spines["left"].set_visible(False)
    return panels
