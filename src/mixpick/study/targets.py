"""What each of the workflow's named targets asks for."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mixpick.store.results import Need
    from mixpick.study.analysis_recipes import AnalysisRecipes

    Target = Callable[[AnalysisRecipes], Iterable[Need]]


def _evaluate(analysis: "AnalysisRecipes") -> "Iterable[Need]":
    study, recipes = analysis.study, analysis.recipes
    # A score that comes from the store needs no model, but the study's folder must be whole.
    yield from (recipes.run(run).need("training.json") for run in study.runs)
    for name in study.all_benchmarks:
        yield recipes.baseline(name).need()
        yield from (each.need() for each in recipes.references(name))
        yield from (recipes.scores(run, name).need() for run in study.runs)


def _tables(analysis: "AnalysisRecipes") -> "Iterable[Need]":
    yield from (*analysis.finished_runs(), analysis.description().need())
    for name in analysis.study.all_benchmarks:
        yield from (analysis.scores(name).need(), analysis.tables(name).need())


def _all(analysis: "AnalysisRecipes") -> "Iterable[Need]":
    yield from _tables(analysis)
    for name in analysis.study.all_benchmarks:
        yield from (analysis.figures(name).need(), analysis.report(name).need())


TARGETS: "dict[str, Target]" = {
    "all": _all,
    "generate": lambda x: x.shards(),
    "corpora": lambda x: [*x.shards(), *(manifest.need() for manifest in x.manifests())],
    "train": lambda x: (x.recipes.run(run).need() for run in x.study.runs),
    "evaluate": _evaluate,
    "tables": _tables,
    "crosscheck": lambda x: (x.crosscheck(run).need() for run in x.study.crosschecked_runs),
    "published": lambda x: [x.published_tables().need()],
}
