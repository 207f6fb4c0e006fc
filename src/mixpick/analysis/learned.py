"""How the mixtures that the search proposed did against fixed ones."""

from dataclasses import dataclass

import numpy as np

from mixpick.analysis.results import EVEN_MIXTURE, Kind, Results
from mixpick.analysis.verdicts import Comparison, Family


@dataclass(frozen=True)
class Trial:
    """A learned mixture on one set of tasks."""

    corpus: str
    on_goal: bool
    """Whether the tasks are those of its goal, and not all."""
    tasks: int
    datasets: int
    crps: dict[str, float]
    """Its own, and that of each rival."""
    against: list[Comparison]
    """The even mixture and the best fixed blend, where its model has them."""


def trials(results: Results) -> list[Trial]:
    """Each on all tasks and, if the benchmark has some but not only those, on its goal's."""
    found = []
    for name, learned in results.learned.items():
        chosen = everything = np.ones(len(results.tasks), bool)
        for column in ("domain", "term"):
            if wanted := learned.goal.get(f"{column}s"):
                chosen = chosen & results.tasks[column].isin(wanted).to_numpy()
        found.append(_trial(results, name, everything))
        if chosen.any() and not chosen.all():
            found.append(_trial(results, name, chosen))
    return found


def _trial(results: Results, name: str, tasks: np.ndarray) -> Trial:
    model = results.learned[name].model

    def crps(corpus: str) -> float:
        return results.score(model, corpus, "CRPS", tasks)

    even = [EVEN_MIXTURE] if EVEN_MIXTURE in results.trained(model) else []
    blends = sorted(
        (x for x in results.fixed.trained(model, Kind.BLEND) if x not in even), key=crps
    )
    family = Family(results, model, [(name, rival) for rival in even + blends], tasks=tasks)
    rivals = even + blends[:1]
    return Trial(
        corpus=name,
        on_goal=not tasks.all(),
        tasks=int(tasks.sum()),
        datasets=results.tasks["dataset"][tasks].nunique(),
        crps={corpus: crps(corpus) for corpus in (name, *rivals)},
        against=[family.compare(name, rival) for rival in rivals],
    )
