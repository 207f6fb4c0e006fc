"""How the gap between two corpora changes with compute, for one kind of model at several sizes."""

from collections.abc import Iterator
from dataclasses import dataclass

from mixpick.analysis.results import EVEN_MIXTURE, REAL, Results
from mixpick.analysis.verdicts import Comparison, Family, Pair
from mixpick.models.registry import MODELS, spec_of

_MOST_PAIRS = 4


@dataclass(frozen=True)
class Size:
    model: str
    operations: float
    """Roughly, in one run's training."""
    comparison: Comparison


@dataclass(frozen=True)
class Scaling:
    kind: str
    sizes: list[Size]
    """From the least compute."""


def scalings(results: Results) -> Iterator[Scaling]:
    for kind in MODELS:
        alike = [model for model in results.models if results.kinds.get(model) == kind]
        if len(alike) < 2:
            continue
        operations = {model: _operations(results, model) for model in alike}
        alike.sort(key=operations.__getitem__)
        for pair in _pairs(results, alike):
            sizes = [
                Size(model, operations[model], Family(results, model, [pair]).compare(*pair))
                for model in alike
                if set(pair) <= set(results.trained(model))
            ]
            if len({size.operations for size in sizes}) > 1:
                yield Scaling(kind, sizes)


def _operations(results: Results, model: str) -> float:
    record = next(run.training for run in results.runs if run.model == model)
    settings = spec_of(results.kinds[model]).settings
    groups = {name: settings.group(name).parse(x) for name, x in record["settings"].items()}
    return record["steps"] * settings.model_construct(**groups).step_flops(record["window_length"])


def _pairs(results: Results, models: list[str]) -> list[Pair]:
    """The study's questions, or else the largest model's best corpora against the usual one."""
    if asked := [(a, b) for model, a, b in results.questions if model in models]:
        return list(dict.fromkeys(asked))
    smaller = {name for model in models[:-1] for name in results.trained(model)}
    shared = [name for name in results.ranked(models[-1]) if name in smaller]
    anchors = [name for name in (EVEN_MIXTURE, REAL) if name in shared] + shared[-1:]
    return [(name, anchors[0]) for name in shared if name != anchors[0]][:_MOST_PAIRS]
