"""A figure of forecasts, each after the end of its series."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from mixpick.files import atomic_path
from mixpick.report.figures.folder import STYLE
from mixpick.report.figures.panels import BLUE, INK, WIDE, Margins, Panels
from mixpick.series.reading import OwnData

MOST_SERIES = 12
_HORIZONS_SHOWN, _FEWEST_POINTS_SHOWN = 4, 48


def plot_forecasts(data: OwnData, forecasts: pd.DataFrame, model: str, path: Path) -> None:
    names, horizon = list(data.series), len(forecasts) // len(data.series)
    places = np.unique(np.linspace(0, len(names) - 1, MOST_SERIES).round().astype(int)).tolist()
    footer = f"Forecasts by {model}: the median, and the 40% and 80% intervals."
    if len(places) < len(names):
        footer += f" These are {len(places)} of {len(names):,} series, evenly spaced by name."
    with style.context(["default", STYLE]):
        width = WIDE * (2 if len(places) == 1 else 1)
        panels = Panels("", "", "", panels=len(places), size=(width, width / 2.3), footer=footer)
        for place in places:
            name, future = names[place], forecasts[place * horizon : (place + 1) * horizon]
            past = data.series[name][-max(_HORIZONS_SHOWN * horizon, _FEWEST_POINTS_SHOWN) :]
            axes = panels.panel(name, "", Margins(0.65, 0.15, 0.36, 0.42))
            _draw(axes, data.newest_times(name, len(past)), past, future, bool(data.open_steps))
        with atomic_path(path) as scratch:
            panels.figure.savefig(scratch, format=path.suffix[1:].lower())


def _draw(
    axes: Axes, times: pd.Index, past: np.ndarray, future: pd.DataFrame, has_closed_hours: bool
) -> None:
    ahead = pd.Index(future["ds"])
    if isinstance(times, pd.DatetimeIndex):
        times, ahead = times.tz_localize(None), pd.DatetimeIndex(ahead).tz_localize(None)
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    if has_closed_hours:  # By steps, or lines across the nights would fill the picture.
        days = pd.DatetimeIndex(times.append(ahead)).strftime("%d %b")
        times, ahead = pd.RangeIndex(len(past)), pd.RangeIndex(len(past), len(days))
        firsts = np.flatnonzero(days[1:] != days[:-1]) + 1
        firsts = firsts[:: 1 + len(firsts) // 6]
        axes.set_xticks(firsts, days[firsts])
    # A point with no neighbour would draw no line.
    missing = np.pad(np.isnan(past), 1, constant_values=True)
    alone = missing[:-2] & missing[2:]
    axes.plot(times, past, color=INK, linewidth=0.8, marker=".", markevery=alone, markersize=3)
    for low, high in (("0.1", "0.9"), ("0.3", "0.7")):
        if len(ahead) == 1:
            axes.vlines(ahead, future[low], future[high], color=BLUE, alpha=0.25, linewidth=6)
        axes.fill_between(ahead, future[low], future[high], color=BLUE, alpha=0.2, linewidth=0)
    axes.plot(ahead, future["0.5"], color=BLUE, linewidth=1, marker="." if len(ahead) == 1 else "")
    axes.grid(axis="y")
