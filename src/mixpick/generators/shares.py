"""Corpora are weights over sources or other corpora. This reduces each to shares of sources."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from mixpick.errors import MixpickError, unknown
from mixpick.weights import shares

DEEPEST_NESTING = 32
Weights = Mapping[str, float]
Shares = dict[str, Fraction]


def source_shares(
    corpora: Mapping[str, Weights], sources: Sequence[str], augmented: Mapping[str, Weights] = {}
) -> dict[str, Shares]:
    """The share of each source in each corpus. Every source is also a corpus by itself.

    `augmented` has the weights of what some of the sources are made from, which are only checked.

    >>> source_shares({"a": {"x": 1, "y": 1}, "b": {"a": 1, "x": 1}}, ["x", "y"])["b"]
    {'x': Fraction(3, 4), 'y': Fraction(1, 4)}
    """
    names, made_from = dict.fromkeys([*sources, *corpora]), {**corpora, **augmented}
    keys = {x: f"augmentations.{x}" for x in augmented} | {x: f"corpora.{x}" for x in corpora}
    for name, weights in made_from.items():
        if name in corpora and name in sources:
            raise MixpickError(f"{keys[name]}: a source has this name; choose another")
        for part in weights:
            if part not in names:
                raise MixpickError(f"{keys[name]}: {unknown('source or corpus', part, names)}")
        if not any(weights.values()):
            raise MixpickError(f"{keys[name]}: at least one weight must be positive")
    try:
        parts_first = list(TopologicalSorter(made_from).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise MixpickError(f"{keys[cycle[0]]}: contains itself ({' > '.join(cycle)})") from None

    flat = {source: {source: Fraction(1)} for source in sources}
    depth = dict.fromkeys(sources, 0)
    for name in (name for name in parts_first if name in made_from):
        depth[name] = 1 + max(depth[part] for part in made_from[name])
        if depth[name] > DEEPEST_NESTING:
            raise MixpickError(f"{keys[name]}: corpora nest at most {DEEPEST_NESTING} deep")
        if name in corpora:
            flat[name] = blend(corpora[name], flat)
    return {name: flat[name] for name in names}


def blend(weights: Weights, corpora: Mapping[str, Shares]) -> Shares:
    """The share of each source in a mixture of `corpora`."""
    total: Shares = defaultdict(Fraction)
    for part, share in shares(weights).items():
        for source, within in corpora[part].items():
            total[source] += share * within
    return dict(total)
