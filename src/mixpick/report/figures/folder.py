"""A folder of figures, with the index by which a page finds them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from matplotlib import style

from mixpick.analysis.results import Unavailable
from mixpick.files import PathLike, write_json
from mixpick.logs import progress
from mixpick.report.figures.panels import Panels

FORMAT_VERSION = 1
STYLE = Path(__file__).with_name("mixpick.mplstyle")


def save_figures(builders: Mapping[str, Callable[[], Panels]], out: PathLike) -> None:
    """Draw and save each, and write `index.json`, which lists them in order."""
    made, omitted = [], {}
    with style.context(["default", STYLE]), progress("figures", len(builders), "figures") as meter:
        for label, builder in builders.items():
            try:
                made.append(builder().save(Path(out)))
            except Unavailable as reason:
                omitted[label] = str(reason)
            meter.update()
    index = {"format": FORMAT_VERSION, "figures": made, "omitted": omitted}
    write_json(Path(out) / "index.json", index)
