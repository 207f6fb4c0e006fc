"""The authors' released per-task results, under the labels that the paper gives them."""

from mixpick.analysis.release import (
    BASELINE_FILE,
    CONDITIONS,
    MODELS,
    released_runs,
    require_release,
)
from mixpick.analysis.results import REAL, Composition, Results, ScoredRun
from mixpick.analysis.score_files import Baseline, require_files
from mixpick.files import PathLike

BLEND_NOTE = (
    "Blends keep the paper's labels, but two appear to be swapped. The paper reads 75-25 as 75% "
    "real. In the released training configurations it is 25% real, and 25-75 is 75% real. "
    "The release has no logs or checkpoints, so this does not prove what was trained."
)
BUDGET_NOTE = (
    "These are the authors' results, whose budgets cannot be checked. By the released "
    "configurations they were unequal: Chronos ran at three batch sizes, and mixtures drew on "
    "11 or 12 million windows where other corpora had one million."
)


def read_published(folder: PathLike) -> Results:
    root = require_release(folder)
    paths = {
        (MODELS[model], condition.label, seed): root / file
        for model, condition, seed, file in released_runs()
    }
    require_files({"{} on {}, seed {}".format(*run): [path] for run, path in paths.items()})
    baseline = Baseline(root / BASELINE_FILE)
    return Results(
        name="published",
        tasks=baseline.tasks,
        corpora={each.label: _composition(each.real_share, each.generators) for each in CONDITIONS},
        runs=[ScoredRun(*run, baseline.normalise(path)) for run, path in paths.items()],
        cautions=[BUDGET_NOTE],
        blend_note=BLEND_NOTE,
    )


def _composition(real_share: float, generators: tuple[str, ...]) -> Composition:
    shares = {name: (1 - real_share) / len(generators) for name in generators}
    return Composition({REAL: real_share, **shares} if real_share else shares)
