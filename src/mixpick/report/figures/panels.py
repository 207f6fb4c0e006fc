"""A figure made of equal panels that each stand alone, so that a narrow page can stack them."""

import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.ticker import NullLocator

from mixpick.analysis.results import Kind

WIDE, NARROW = 4.6, 2.3
"""Widths of a panel in inches. A phone shows one wide panel across, or two narrow ones."""
ROW = 0.19
"""The height in inches of a labelled row."""
INK, MUTED, FAINT = "#1f2933", "#616e7c", "#c3cbd4"
# Okabe and Ito's colours. Each kind has a shape too, so that nothing rests on colour.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
COLOURS = {Kind.GENERATOR: MUTED, Kind.MIXTURE: GREEN, Kind.BLEND: BLUE, Kind.REAL: ORANGE}
MARKERS = {Kind.GENERATOR: "o", Kind.MIXTURE: "^", Kind.BLEND: "D", Kind.REAL: "s"}
_LONGEST_LABEL = 22
_FOOTER_LINE = 0.15


class Margins(NamedTuple):
    """Inches between a panel's edge and its axes."""

    left: float = 0.6
    right: float = 0.2
    top: float = 0.4
    bottom: float = 0.55


class Panels:
    def __init__(
        self,
        name: str,
        title: str,
        caption: str,
        *,
        panels: int,
        size: tuple[float, float],
        footer: str = "",
    ) -> None:
        """`footer` is printed under the whole figure, for readers who meet it with no caption."""
        self.name, self.title, self.caption = name, title, caption
        # Whole pixels, so that panels are cut apart exactly.
        self._size = size = (size[0], round(size[1] * 10) / 10)
        # Three wide panels, as for three models, share a row instead of leaving a corner empty.
        self._columns = 3 if panels == 3 else min(panels, round(2 * WIDE / size[0]))
        width = self._columns * size[0]
        lines = textwrap.wrap(footer, int((width - 0.3) * 17.5))
        height = -(-panels // self._columns) * size[1] + _FOOTER_LINE * (len(lines) + bool(lines))
        self.figure = Figure(figsize=(width, height))
        self._canvas = FigureCanvasAgg(self.figure)
        self.figure.text(0.12 / width, 0.1 / height, "\n".join(lines), size=7.5, color=MUTED)
        self._descriptions: list[str] = []

    def panel(self, title: str, description: str, margins: Margins) -> Axes:
        """The next panel. `description` stands in for it where it cannot be seen."""
        row, column = divmod(len(self._descriptions), self._columns)
        self._descriptions.append(description)
        (width, height), (across, down) = self._size, self.figure.get_size_inches()
        left, top = column * width, down - row * height
        size = 10 if width > NARROW else 8.5
        self.figure.text(
            (left + 0.12) / across,
            (top - 0.22) / down,
            shorten(title, int(width * 100 / size)),
            size=size,
            weight="bold",
        )
        return self.figure.add_axes(
            (
                (left + margins.left) / across,
                (top - height + margins.bottom) / down,
                (width - margins.left - margins.right) / across,
                (height - margins.top - margins.bottom) / down,
            )
        )

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the PDF, the PNG and each panel's PNG. Return the figure's entry in the index."""
        (folder / "panels").mkdir(parents=True, exist_ok=True)
        self._canvas.draw()
        pixels = np.asarray(self._canvas.buffer_rgba())
        imsave(folder / f"{self.name}.png", pixels, dpi=self.figure.dpi)
        width, height = (round(inches * self.figure.dpi) for inches in self._size)
        panels = []
        for index, description in enumerate(self._descriptions):
            row, column = divmod(index, self._columns)
            file = f"panels/{self.name}-{index}.png"
            cut = pixels[row * height : (row + 1) * height, column * width : (column + 1) * width]
            imsave(folder / file, np.ascontiguousarray(cut))
            panels.append({"file": file, "description": description})
        self.figure.savefig(folder / f"{self.name}.pdf", metadata={"CreationDate": None})
        return {
            "name": self.name,
            "title": self.title,
            "caption": self.caption,
            "narrow": self._size[0] == NARROW,
            "pixels": [width, height],
            "panels": panels,
        }


def shorten(label: str, most: int = _LONGEST_LABEL) -> str:
    """Cut the middle out of a long label, since names tend to differ at their ends.

    >>> shorten("mixed11_without_garch", 12)
    'mixed1…garch'
    """
    if len(label) <= most:
        return label
    return f"{label[: most // 2]}…{label[len(label) - (most - 1) // 2 :]}"


def room_for(labels: Iterable[str]) -> float:
    """The inches that the longest of these labels needs beside an axis."""
    return 0.22 + 0.067 * max(len(shorten(label)) for label in labels)


def label_row(axes: Axes, row: float, points: float, text: str, **style: Any) -> None:
    """Text beside a row: so many `points` right of the axes or, if negative, left of them."""
    anchor, beside = (int(points > 0), row), axes.get_yaxis_transform()
    axes.annotate(text, anchor, (points, 0), beside, "offset points", va="center", **style)


def ratio_ticks(axis: Axis, low: float, high: float) -> None:
    """Plain numbers on a logarithmic axis: the densest round series that gives at most five."""
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.floor(np.log10(high)) + 1)
    even = [np.arange(step, 10, step) * decades[-1] for step in (0.01, 0.02, 0.05, 0.1, 0.2)]
    mantissas = ([1, 1.2, 1.5, 2, 3, 4, 6, 8], [1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1])
    for series in [*even, *(np.outer(decades, each).ravel() for each in mantissas)]:
        ticks = [tick for tick in series if low <= tick <= high]
        gaps = np.diff(np.log(ticks)) / np.log(high / low)
        if len(ticks) <= 5 and np.all(gaps > 0.12):
            break
    ticks = ticks[:: -(-len(ticks) // 5) or 1]
    axis.set_ticks(ticks, [f"{tick:.3g}" for tick in ticks])
    axis.set_minor_locator(NullLocator())


def spread_apart(positions: Sequence[float], gap: float) -> np.ndarray:
    """Places in [0, 1] for labels, near `positions`, in their order and at least `gap` apart.

    >>> spread_apart([0.5, 0.5, 0.9], 0.2).round(2).tolist()
    [0.4, 0.6, 0.9]
    """
    order = np.argsort(positions, kind="stable")
    offsets = min(gap, 1 / len(order)) * np.arange(len(order))
    packed = np.asarray(positions)[order] - offsets
    up, down = np.maximum.accumulate(packed), np.minimum.accumulate(packed[::-1])[::-1]
    places = np.empty(len(order))
    places[order] = np.clip((up + down) / 2, 0, 1 - offsets[-1]) + offsets
    return places
