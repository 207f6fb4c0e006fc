"""Every figure that follows from a study."""

from collections.abc import Callable
from functools import partial

from mixpick.analysis.figures import foresight, leave_one_out, ranking, runs, scores, windows
from mixpick.analysis.figures.folder import save_plates
from mixpick.analysis.figures.plate import Plate
from mixpick.analysis.results import Results
from mixpick.analysis.samples import Sources
from mixpick.benchmark.evaluation import Benchmark
from mixpick.files import PathLike


def write_figures(
    results: Results,
    sources: Sources,
    benchmark: Benchmark,
    out: PathLike,
    feature_windows: int,
    published: Results | None,
) -> None:
    builders: dict[str, Callable[[], Plate]] = {"The ranking": partial(ranking.ranking, results)}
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
        "Coverage against scores": partial(foresight.coverage, results.fixed, sources, benchmark),
    }
    if published:
        builders["The figure beside the authors'"] = partial(
            scores.beside_published, results.fixed, published
        )
    save_plates(builders, out)
