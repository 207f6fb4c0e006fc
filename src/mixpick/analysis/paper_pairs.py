"""The corpora that the paper's rules pick from the scores, and what it compares them with."""

from collections.abc import Sequence

import pandas as pd

from mixpick.analysis.results import METRICS, Kind, Results
from mixpick.analysis.verdicts import Pair


def top_generators(results: Results, model: str) -> list[str]:
    """The best two single generators on the first seed. Real data takes part in the ranks."""
    field = results.trained(model, Kind.GENERATOR, Kind.REAL)
    ranked = _by_mean_rank(results, model, field, all_seeds=False)
    return [name for name in ranked if results.corpora[name].kind is Kind.GENERATOR][:2]


def generator_pairs(results: Results, model: str) -> list[Pair]:
    """Those of Table 20."""
    return _against_rivals(results, model, top_generators(results, model))


def blend_pairs(results: Results, model: str) -> list[Pair]:
    """Those of Table 21."""
    ranked = _by_mean_rank(results, model, results.sweep(model), all_seeds=True)
    blends = [name for name in ranked if results.corpora[name].kind is Kind.BLEND]
    return _against_rivals(results, model, blends[:2])


def _against_rivals(results: Results, model: str, leaders: list[str]) -> list[Pair]:
    anchors = results.trained(model, Kind.MIXTURE) + results.trained(model, Kind.REAL)
    return [(a, b) for a in leaders[:1] for b in leaders[1:] + anchors]


def _by_mean_rank(
    results: Results, model: str, corpora: Sequence[str], *, all_seeds: bool
) -> list[str]:
    """The paper's order: by the mean of the CRPS and MASE ranks, then by CRPS."""
    seeds = slice(None if all_seeds else 1)
    scores = pd.DataFrame(
        {
            metric: [results.seed_scores(model, name, metric)[seeds].mean() for name in corpora]
            for metric in METRICS
        },
        index=list(corpora),
    )
    scores["rank"] = scores.rank(method="min").mean(axis=1)
    return list(scores.sort_values(["rank", "CRPS"]).index)
