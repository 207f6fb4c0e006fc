"""Every figure that follows from a study."""

from collections.abc import Callable
from functools import partial

from mixpick.analysis.comparisons import load_comparisons
from mixpick.analysis.source_features import load_features
from mixpick.analysis.study_folder import load_results
from mixpick.files import PathLike
from mixpick.report.figures import coverage, leave_one_out, ranking, runs, scale, scores, windows
from mixpick.report.figures.folder import save_figures
from mixpick.report.figures.panels import Panels


def write_figures(folder: PathLike, out: PathLike, benchmark: str | None = None) -> None:
    """Render the study's stored statistics."""
    results = load_results(folder, benchmark)
    comparisons, features = load_comparisons(folder, benchmark), load_features(folder, benchmark)
    builders: dict[str, Callable[[], Panels]] = {
        "The ranking": partial(ranking.ranking, results, comparisons)
    }
    if comparisons.removals:
        builders["The figure of each generator's worth"] = partial(
            leave_one_out.worth, results, comparisons
        )
    if comparisons.carry_over:
        builders["Does it carry over?"] = partial(scale.carry_over, results, comparisons)
    if comparisons.scalings:
        builders["The effect against compute"] = partial(scale.against_compute, comparisons)
    builders |= {
        "Score against real share": partial(scores.real_share, results.fixed),
        "The figure of ranks between models": partial(ranking.rank_shift, results, comparisons),
        "Domain by horizon": partial(scores.domains, results.fixed),
        "The figure of training loss": partial(runs.losses, results),
        "The figure of example forecasts": partial(runs.forecasts, results, comparisons),
        "The gallery": partial(windows.gallery, features.gallery),
        "The feature space (Figure 1)": partial(windows.feature_space, features.projection),
        "Coverage against scores": partial(coverage.coverage, features.coverage),
    }
    if comparisons.published:
        builders["The figure beside the authors'"] = partial(
            scores.beside_published, comparisons.published
        )
    save_figures(builders, out)
