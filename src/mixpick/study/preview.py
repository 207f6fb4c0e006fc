"""`mixpick preview`: the report's two figures of sources, with no study run."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mixpick.analysis.results import REAL
from mixpick.analysis.source_features import gallery_of, project
from mixpick.analysis.stored import attempt
from mixpick.corpus.shards import open_shard
from mixpick.errors import MixpickError
from mixpick.files import read_json
from mixpick.generators.catalogue import Mixture
from mixpick.generators.sampling import open_sampler
from mixpick.report.figures import windows
from mixpick.report.figures.folder import save_figures
from mixpick.study.loading import load_study
from mixpick.study.real_recipes import RealRecipes
from mixpick.study.recipes import Recipes
from mixpick.study.steps import SHARD

MOST_NAMES = 50
_WINDOWS = 500
_FILES = ("gallery.png", "gallery.pdf", "pca.png", "pca.pdf")


class _Windows:
    def __init__(self, drawn: Mapping[str, np.ndarray]) -> None:
        self._drawn, self.names = drawn, list(drawn)

    def sample(self, source: str, count: int) -> np.ndarray:
        # In random order, since a mixture's first windows are those of its first parts.
        return np.random.default_rng(0).permutation(self._drawn[source])[:count]


def preview(names: Mapping[str, Mixture], out: Path, study: str | None, length: int | None) -> str:
    """Write the figures into `out`, and return what to print."""
    if len(names) > MOST_NAMES:
        raise MixpickError(f"a preview shows at most {MOST_NAMES} generators")
    ours = {*_FILES, "index.json", "panels"}
    if out.is_dir() and (found := {x.name for x in out.iterdir()}) - ours and found & ours:
        raise MixpickError(f"the preview would overwrite files in {out}: name another --out")
    settings = load_study(study or "quick")
    length = length or settings.length
    samplers = {
        name: open_sampler(each, length, study=settings if study else None)
        for name, each in names.items()
        if name != REAL
    }
    if settings.real.origin not in ("own", "embedded"):  # A whole pool takes far longer.
        settings = load_study("quick")
    with TemporaryDirectory() as scratch:
        RealRecipes(Recipes(settings), length).sample(_WINDOWS, Path(scratch))
        drawn = {REAL: np.concatenate(open_shard(Path(scratch, SHARD)).blocks)}
    sources = _Windows(drawn | {name: x.draw(0, _WINDOWS) for name, x in samplers.items()})
    gallery, projection = gallery_of(sources), attempt(lambda: project(sources, _WINDOWS))
    builders = {
        "gallery": lambda: windows.gallery(gallery),
        "pca": lambda: windows.feature_space(projection),
    }
    for earlier in (*map(out.joinpath, _FILES), *_panels(out)):  # This one may have fewer.
        earlier.unlink(missing_ok=True)
    save_figures(builders, out)
    pictures = [str(out / name) for name in _FILES[::2] if (out / name).exists()]
    wrote = f"Wrote {' and '.join(pictures)}."
    omitted = read_json(out / "index.json")["omitted"]
    return f"{wrote} There is no feature space: {omitted['pca']}." if omitted else wrote


def _panels(out: Path) -> list[Path]:
    return [x for name in ("gallery", "pca") for x in out.glob(f"panels/{name}-[0-9]*.png")]
