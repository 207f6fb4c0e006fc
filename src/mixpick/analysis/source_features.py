"""What a study's sources look like, and cover: `statistics/features.json`.

No other part of the analysis opens shards or a benchmark's series.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mixpick.analysis import stored
from mixpick.analysis.benchmark_coverage import Coverage, coverage_against_scores
from mixpick.analysis.features import window_features
from mixpick.analysis.projection import FeatureSpace
from mixpick.analysis.results import REAL, Unavailable
from mixpick.analysis.samples import Sources
from mixpick.analysis.stored import Missing, attempt
from mixpick.analysis.study_folder import load_results
from mixpick.benchmark.benchmarks import Benchmark
from mixpick.files import PathLike
from mixpick.series.gaps import fill_gaps

WINDOWS_IN_GALLERY = 4
POINTS_IN_GALLERY = 320  # With more, short periods run together into a block.


class Sampled(Protocol):
    names: list[str]

    def sample(self, source: str, count: int) -> np.ndarray: ...


@dataclass(frozen=True)
class Projection:
    """Windows on the first two principal components of the real ones."""

    points: dict[str, list[tuple[float, float]]]
    explained: tuple[float, float]
    cut_short: bool
    """Whether the generators' windows were cut to the lengths of the real ones."""


@dataclass(frozen=True)
class Features:
    gallery: dict[str, list[list[float | None]]]
    """A few windows of each source. None is padding."""
    projection: Projection | Missing
    coverage: Coverage | Missing


def write_features(
    folder: PathLike,
    out: PathLike,
    benchmark: str | None = None,
    *,
    data: Benchmark,
    feature_windows: int,
) -> None:
    """`data` holds the series of the benchmark that `benchmark` names."""
    results = load_results(folder, benchmark)
    sources = Sources(results, folder)
    features = Features(
        gallery=gallery_of(sources),
        projection=attempt(lambda: project(sources, feature_windows)),
        coverage=attempt(lambda: coverage_against_scores(results.fixed, sources, data)),
    )
    stored.save(features, out)


def load_features(folder: PathLike, benchmark: str | None = None) -> Features:
    return stored.load(Features, "features", folder, benchmark)


def project(sources: Sampled, windows: int) -> Projection:
    generators = [source for source in sources.names if source != REAL]
    if REAL not in sources.names or not generators:
        raise Unavailable("it needs real windows to fit on, and a generator to project")
    real = sources.sample(REAL, windows)
    padding = np.isnan(real)
    # Features depend on length, which would otherwise be what sets a user's short series apart.
    mostly_short = bool(padding[:, -1].mean() > 0.5)
    features = {REAL: window_features(real)}
    for name in generators:
        sample = _bridged(sources.sample(name, windows))
        if mostly_short:
            sample[np.resize(padding, sample.shape)] = np.nan
        features[name] = window_features(sample)
    space = FeatureSpace(features[REAL])
    points = {name: space.project(values).tolist() for name, values in features.items()}
    return Projection(points, space.explained.tolist(), mostly_short)


def _bridged(windows: np.ndarray) -> np.ndarray:
    """A window with a gap has hardly any features, and would land on the real ones' medians."""
    before_padding = np.logical_or.accumulate(~np.isnan(windows[:, ::-1]), axis=1)[:, ::-1]
    return np.where(before_padding, fill_gaps(windows), np.nan)


def gallery_of(sources: Sampled) -> dict[str, list[list[float | None]]]:
    windows = {
        x: sources.sample(x, WINDOWS_IN_GALLERY)[:, :POINTS_IN_GALLERY] for x in sources.names
    }
    return {name: np.where(np.isnan(x), None, x).tolist() for name, x in windows.items()}  # type: ignore[call-overload]
