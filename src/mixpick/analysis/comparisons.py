"""Every comparison of a study's scores on one benchmark: `statistics/comparisons.json`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import pandas as pd

from mixpick.analysis import stored
from mixpick.analysis.carry_over import CarryOver, carry_over
from mixpick.analysis.learned import Trial, trials
from mixpick.analysis.paper_pairs import blend_pairs, generator_pairs, top_generators
from mixpick.analysis.published import read_published
from mixpick.analysis.published_pairs import PublishedPairs, published_pairs
from mixpick.analysis.questions import Answered, answer_questions
from mixpick.analysis.references import Standing, standing
from mixpick.analysis.results import METRICS, Results
from mixpick.analysis.scaling import Scaling, scalings
from mixpick.analysis.stored import Missing, attempt
from mixpick.analysis.study_folder import load_results
from mixpick.analysis.verdicts import Comparison, Contest, contest, removals
from mixpick.files import PathLike


@dataclass(frozen=True)
class RankShift:
    """Two models' ranks by CRPS, among the corpora that both were trained on."""

    models: tuple[str, str]
    ranks: dict[str, tuple[int, int]]
    correlation: float


@dataclass(frozen=True)
class Comparisons:
    contests: dict[str, dict[str, Contest]]
    """By model and metric."""
    removals: dict[str, dict[str, dict[str, Comparison]]]
    """By model, metric and the part that is left out. Only the models that left one out."""
    top_generators: dict[str, list[str]]
    """Each model's best two, as the paper picks them."""
    learned: list[Trial]
    rank_shifts: list[RankShift]
    published: PublishedPairs | Missing | None
    """None unless the study asks for it."""
    standing: Standing
    questions: list[Answered]
    carry_over: list[CarryOver]
    scalings: list[Scaling]


def compare(results: Results, published: Results | None = None) -> Comparisons:
    fixed = results.fixed
    contests, removed = {}, {}
    for model in results.models:
        papers = generator_pairs(fixed, model) + blend_pairs(fixed, model)
        contests[model] = {metric: contest(results, model, metric, papers) for metric in METRICS}
        removed[model] = {metric: removals(results, model, metric) for metric in METRICS}
    return Comparisons(
        contests=contests,
        removals={model: own for model, own in removed.items() if own["CRPS"]},
        top_generators={model: top_generators(fixed, model) for model in fixed.models},
        learned=trials(results),
        rank_shifts=list(_rank_shifts(results)),
        published=attempt(lambda: published_pairs(fixed, published)) if published else None,
        standing=standing(results, {model: x["CRPS"].best for model, x in contests.items()}),
        questions=answer_questions(results),
        carry_over=carry_over(results),
        scalings=list(scalings(results)),
    )


def write_comparisons(
    folder: PathLike, out: PathLike, benchmark: str | None = None, published: Path | None = None
) -> None:
    """`published` is a folder with the authors' results, to set the study's beside."""
    theirs = read_published(published) if published else None
    stored.save(compare(load_results(folder, benchmark), theirs), out)


def load_comparisons(folder: PathLike, benchmark: str | None = None) -> Comparisons:
    return stored.load(Comparisons, "comparisons", folder, benchmark)


def _rank_shifts(results: Results) -> Iterator[RankShift]:
    for models in combinations(results.models, 2):
        one, other = map(results.ranked, models)
        shared = set(one) & set(other)
        if len(shared) > 2:  # Of two, the correlation is always 1 or -1.
            left, right = (
                {name: place for place, name in enumerate(filter(shared.__contains__, order), 1)}
                for order in (one, other)
            )
            ranks = {name: (left[name], right[name]) for name in left}
            yield RankShift(models, ranks, float(pd.Series(left).corr(pd.Series(right))))
