"""Rewrite each family's page and gallery from its code: `python docs/generators/build.py`."""

import inspect
import json
from pathlib import Path
from types import ModuleType
from typing import Any

from matplotlib.figure import Figure

import mixpick
from mixpick.generators.registry import AUGMENTATIONS, GENERATORS, load_augmentation, load_family

FOLDER = Path(__file__).parent
IMAGES = FOLDER.parent / "images"
AUGMENTATIONS_PAGE = FOLDER.parent / "augmentations.md"
MARK = "<!-- The rest is written by generators/build.py. -->"


def as_yaml(value: Any) -> str:
    return "`" + json.dumps(value).replace('"', "") + "`"


def table(family: ModuleType) -> str:
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    for key, default in family.Ranges().plain().items():
        value = as_yaml(default)
        if key in family.Ranges.released:
            value += f"; released: {as_yaml(family.Ranges.released[key])}"
        rows.append(f"| `{key}` | {value} | {family.Ranges.model_fields[key].description} |")
    return "\n".join(rows)


def augmentations_page() -> str:
    parts = [AUGMENTATIONS_PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK]
    for kind in AUGMENTATIONS:
        module = load_augmentation(kind)
        parts += [f"### `{kind}`", str(module.__doc__), table(module)]
    return "\n\n".join(parts) + "\n"


def page(name: str) -> str:
    family = load_family(name)
    title, summary = str(family.__doc__).split(": ", 1)
    paragraphs = [
        f"<!-- Written by build.py from src/mixpick/generators/{name}.py. -->\n# {title}",
        summary[0].upper() + summary[1:],
        f"![The first twelve windows of {name}](../images/generator-{name}.png)",
        inspect.cleandoc(family.Ranges.__doc__),
        f"These keys go under `generators: {{{name}: ...}}`. "
        "See [changing the ranges](../generators.md#changing-the-ranges).",
        table(family),
    ]
    return "\n\n".join(paragraphs) + "\n"


def draw_gallery(path: Path, rows: dict[str, Any]) -> None:
    """One row of panels for each entry of `rows`, which maps a label to four windows."""
    figure = Figure(figsize=(10, 1.1 * len(rows)), layout="constrained")
    panels = figure.subplots(len(rows), 4, sharex=True)
    for row, (label, windows) in zip(panels, rows.items(), strict=True):
        row[0].set_ylabel(label, fontsize=8)
        for panel, window in zip(row, windows, strict=True):
            panel.plot(window, linewidth=0.5, color="#1f5f99")
            panel.spines[["top", "right"]].set_visible(False)
            panel.tick_params(labelsize=7, length=2)
            panel.yaxis.get_offset_text().set_fontsize(7)
    figure.align_ylabels()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    AUGMENTATIONS_PAGE.write_text(augmentations_page(), encoding="utf-8")
    windows = {name: mixpick.generate(name, 12) for name in GENERATORS}
    draw_gallery(IMAGES / "generators.png", {name: windows[name][:4] for name in GENERATORS})
    for name in GENERATORS:
        (FOLDER / f"{name}.md").write_text(page(name), encoding="utf-8")
        rows = {f"{i} to {i + 3}": windows[name][i : i + 4] for i in (0, 4, 8)}
        draw_gallery(IMAGES / f"generator-{name}.png", rows)
