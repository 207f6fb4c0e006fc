"""What single runs did: their training loss, and their forecasts."""

from itertools import product

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import BASELINE, Kind, Results, ScoredRun, Unavailable
from mixpick.formatting import listed
from mixpick.report.figures.panels import (
    BLUE,
    COLOURS,
    INK,
    ORANGE,
    WIDE,
    Margins,
    Panels,
    room_for,
    shorten,
    spread_apart,
)

_MOST_POINTS = 30
_MOST_EXAMPLES = 4


def losses(results: Results) -> Panels:
    curves = {run: _curve(run) for run in results.runs if run.training["loss"]["step"]}
    models = list(dict.fromkeys(run.model for run in curves))
    if not models:
        raise Unavailable("no run recorded its loss")
    most = max(len(results.trained(model)) for model in models)
    panels = Panels(
        "losses",
        "Training loss",
        "A line for each run, on its own corpus. A low loss shows that a corpus is easy to "
        "predict, and not that it is good to train on.",
        panels=len(models),
        size=(WIDE, max(3.0, 0.15 * most + 1.1)),
    )
    for model in models:
        own = {run: curve for run, curve in curves.items() if run.model == model}
        finals = {run.corpus: values[-1] for run, (_, values) in own.items()}
        summary = listed(f"{name} {value:.2f}" for name, value in finals.items())
        margins = Margins(right=room_for(finals) + 0.15)
        axes = panels.panel(model, f"Final losses of {model}: {summary}.", margins)
        for run, (steps, values) in own.items():
            kind = results.corpora[run.corpus].kind
            width, alpha = (0.7, 0.6) if kind is Kind.GENERATOR else (1.1, 1)
            marker = "." if len(steps) == 1 else ""
            axes.plot(steps, values, color=COLOURS[kind], lw=width, alpha=alpha, marker=marker)
        # The first few losses can be far above the rest.
        later = np.concatenate([values[len(values) // 20 :] for _, values in own.values()])
        low, high = np.nanmin(later), np.nanmax(later)
        pad = 0.06 * (high - low) or 0.5
        low, high = low - pad, high + pad
        last = max(steps[-1] for steps, _ in own.values())
        axes.set(xlim=(0, last or 1), ylim=(low, high), xlabel="Step", ylabel="Loss")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.grid(axis="y")
        ends = [(value - low) / (high - low) for value in finals.values()]
        gap = 0.135 / (axes.get_position().height * panels.figure.get_figheight())
        for name, end, place in zip(finals, ends, spread_apart(ends, gap), strict=True):
            colour, where = COLOURS[results.corpora[name].kind], axes.transAxes
            axes.plot(
                [1.01, 1.07], [end, place], color=colour, lw=0.5, transform=where, clip_on=False
            )
            axes.text(1.08, place, shorten(name), size=8, va="center", transform=where)
    return panels


def _curve(run: ScoredRun) -> tuple[np.ndarray, np.ndarray]:
    """Losses averaged over stretches of steps, to hide the noise of single batches."""
    loss = run.training["loss"]
    points = np.array([loss["step"], loss["value"]], dtype=float).T
    stretches = np.array_split(points, min(len(points), _MOST_POINTS))
    steps, values = np.transpose([(each[-1, 0], each[:, 1].mean()) for each in stretches])
    return steps, values


def forecasts(results: Results, comparisons: Comparisons) -> Panels:
    runs = [
        results.runs_of(model, comparisons.contests[model]["CRPS"].best)[0]
        for model in results.models
    ]
    count = min(_MOST_EXAMPLES, *(len(run.evaluation["examples"]) for run in runs))
    if not count:
        raise Unavailable("no example forecast was saved")
    shown = listed(f"{run.model} on {run.corpus} (seed {run.seed})" for run in runs)
    panels = Panels(
        "forecasts",
        "Example forecasts",
        f"Forecasts of {shown}. The bands span the quantiles 0.1 to 0.9 and 0.3 to 0.7. "
        "The examples are the same for every run, and were not chosen by their scores.",
        panels=count * len(runs),
        size=(WIDE, 2.0),
    )
    naive = results.baseline["examples"]
    shown_in_turn = list(product(range(count), runs))
    if len(runs) % 2:
        # Panels stand two to a row, which must not mix both the examples and the models.
        shown_in_turn.sort(key=lambda each: runs.index(each[1]))
    for index, run in shown_in_turn:
        example, first = run.evaluation["examples"][index], runs[0].evaluation["examples"][index]
        context, label = (np.array(first[key], float) for key in ("context", "label"))
        context = context[-max(3 * len(label), 48) :]
        observed = np.concatenate([context, label])
        low, high = np.fmin.reduce(observed), np.fmax.reduce(observed)
        quantiles = np.array(example["quantiles"], float)
        future = np.arange(1, len(label) + 1)
        title = f"{run.model}: {example['task']}"
        axes = panels.panel(title, f"A forecast by {title}.", Margins(0.65, 0.2, 0.52, 0.3))
        time = np.arange(1 - len(context), len(label) + 1)
        axes.plot(time, observed, color=INK, lw=0.8, label="observed")
        for outer in (0, 2):
            band = quantiles[outer], quantiles[-1 - outer]
            axes.fill_between(future, *band, color=BLUE, alpha=0.16, linewidth=0)
        axes.plot(future, quantiles[4], color=BLUE, linewidth=1.6, label="median forecast")
        if index < len(naive) and naive[index]["task"] == example["task"]:
            median = np.array(naive[index]["quantiles"][4], float)
            axes.plot(future, median, color=ORANGE, lw=0.9, ls=(0, (3, 1.5)), label=BASELINE)
        axes.legend(loc="lower left", bbox_to_anchor=(-0.02, 0.97), ncols=3, handlelength=1.6)
        axes.margins(x=0.01)
        # One scale for all models, on which a wild quantile runs off the edge.
        if high > low:
            axes.set_ylim(low - 0.3 * (high - low), high + 0.3 * (high - low))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda value, _: _compact(value))
    return panels


def _compact(value: float) -> str:
    """A tick's label, short enough for its margin.

    >>> [_compact(value) for value in (0.25, 9500, 12500, 3e6)]
    ['0.25', '9.5k', '12.5k', '3M']
    """
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= unit:
            return f"{value / unit:g}{suffix}"
    return f"{value:g}"
