"""A study's scores beside the authors', on the tasks that both have."""

from dataclasses import dataclass
from math import isclose

import numpy as np
import pandas as pd

from mixpick.analysis.release import MODELS
from mixpick.analysis.results import METRICS, Composition, Results, Unavailable

PAIRING_NOTE = (
    "Blends are paired by configured real share, not by label: in the released configurations, "
    "the paper's 75-25 is a quarter real and its 25-75 three quarters. The authors' Chronos runs "
    "probably saw less real data than was configured."
)


@dataclass(frozen=True, eq=False)
class Pairing:
    model: str
    corpus: str
    label: str
    """The paper's name for the corpus."""
    ours: pd.DataFrame
    """CRPS and MASE by task: geometric means over seeds."""
    theirs: pd.DataFrame


def pairings(results: Results, published: Results) -> list[Pairing]:
    """Match models by name, and corpora by what they are made of."""
    tasks = results.tasks.index.intersection(published.tasks.index)
    if tasks.empty:
        raise Unavailable("the study shares no task with the authors' results")
    found = [
        Pairing(
            model,
            corpus,
            label,
            _by_task(results, model, corpus).loc[tasks],
            _by_task(published, MODELS[model], label).loc[tasks],
        )
        for model in results.models
        if model in MODELS
        for corpus in results.trained(model)
        for label, theirs in published.corpora.items()
        if _alike(results.corpora[corpus], theirs)
    ]
    if not found:
        raise Unavailable("the study shares no model and corpus with the authors' results")
    return found


def _alike(ours: Composition, theirs: Composition) -> bool:
    one_window = 1 / sum(ours.counts.values())
    return ours.shares.keys() == theirs.shares.keys() and all(
        isclose(share, theirs.shares[source], abs_tol=one_window)
        for source, share in ours.shares.items()
    )


def _by_task(results: Results, model: str, corpus: str) -> pd.DataFrame:
    logs = {metric: results.log_scores(model, corpus, metric).mean(axis=0) for metric in METRICS}
    return pd.DataFrame({key: np.exp(log) for key, log in logs.items()}, index=results.tasks.index)
