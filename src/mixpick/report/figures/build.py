"""Every figure that follows from a study."""

from collections.abc import Callable
from functools import partial

from mixpick.analysis.results import Results
from mixpick.analysis.samples import Sources
from mixpick.benchmark.benchmarks import Benchmark
from mixpick.files import PathLike
from mixpick.report.figures import coverage, leave_one_out, ranking, runs, scores, windows
from mixpick.report.figures.folder import save_figures
from mixpick.report.figures.panels import Panels


def write_figures(
    results: Results,
    sources: Sources,
    benchmark: Benchmark,
    out: PathLike,
    feature_windows: int,
    published: Results | None,
) -> None:
    builders: dict[str, Callable[[], Panels]] = {"The ranking": partial(ranking.ranking, results)}
    if results.left_out:
        builders["The figure of each generator's worth"] = partial(leave_one_out.worth, results)
    builders |= {
        "Score against real share": partial(scores.real_share, results.fixed),
        "The figure of ranks between models": partial(ranking.rank_shift, results),
        "Domain by horizon": partial(scores.domains, results.fixed),
        "The figure of training loss": partial(runs.losses, results),
        "The figure of example forecasts": partial(runs.forecasts, results),
        "The gallery": partial(windows.gallery, sources),
        "The feature space (Figure 1)": partial(windows.feature_space, sources, feature_windows),
        "Coverage against scores": partial(coverage.coverage, results.fixed, sources, benchmark),
    }
    if published:
        builders["The figure beside the authors'"] = partial(
            scores.beside_published, results.fixed, published
        )
    save_figures(builders, out)
