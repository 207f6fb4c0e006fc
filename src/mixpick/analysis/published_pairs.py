"""A study's scores beside the authors', on the tasks that both have."""

from dataclasses import dataclass
from math import isclose

import numpy as np
import pandas as pd

from mixpick.analysis.release import MODELS
from mixpick.analysis.results import METRICS, Composition, Results, Unavailable


@dataclass(frozen=True)
class Side:
    """Geometric means over seeds, by metric."""

    overall: dict[str, float]
    by_task: dict[str, list[float]]


@dataclass(frozen=True)
class Pairing:
    model: str
    corpus: str
    label: str
    """The paper's name for the corpus."""
    ours: Side
    theirs: Side


@dataclass(frozen=True)
class PublishedPairs:
    tasks: list[str]
    pairs: list[Pairing]
    cautions: list[str]
    """Those of the authors' results."""


def published_pairs(results: Results, published: Results) -> PublishedPairs:
    """Match models by their kind, and corpora by what they are made of."""
    tasks = results.tasks.index.intersection(published.tasks.index)
    if tasks.empty:
        raise Unavailable("the study shares no task with the authors' results")
    found = [
        Pairing(
            model,
            corpus,
            label,
            _side(results, model, corpus, tasks),
            _side(published, MODELS[results.kinds[model]], label, tasks),
        )
        for model in results.models
        if results.kinds[model] in MODELS
        for corpus in results.trained(model)
        for label, theirs in published.corpora.items()
        if _alike(results.corpora[corpus], theirs)
    ]
    if not found:
        raise Unavailable("the study shares no model and corpus with the authors' results")
    return PublishedPairs(list(tasks), found, list(published.cautions))


def _alike(ours: Composition, theirs: Composition) -> bool:
    one_window = 1 / sum(ours.counts.values())
    return ours.shares.keys() == theirs.shares.keys() and all(
        isclose(share, theirs.shares[source], abs_tol=one_window)
        for source, share in ours.shares.items()
    )


def _side(results: Results, model: str, corpus: str, tasks: pd.Index) -> Side:
    logs = {metric: results.log_scores(model, corpus, metric).mean(axis=0) for metric in METRICS}
    scores = pd.DataFrame({key: np.exp(x) for key, x in logs.items()}, results.tasks.index).loc[
        tasks
    ]
    overall = np.exp(np.log(scores.to_numpy()).mean(axis=0)).tolist()
    return Side(
        dict(zip(METRICS, overall, strict=True)), {key: scores[key].tolist() for key in METRICS}
    )
