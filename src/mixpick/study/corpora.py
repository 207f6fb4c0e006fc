"""Corpora are weights over sources or other corpora. This reduces each to shares of sources."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from mixpick.errors import MixpickError, unknown
from mixpick.weights import shares

DEEPEST_NESTING = 32


def source_shares(
    corpora: Mapping[str, Mapping[str, float]], sources: Sequence[str]
) -> dict[str, dict[str, Fraction]]:
    """The share of each source in each corpus. Every source is also a corpus by itself.

    >>> source_shares({"a": {"x": 1, "y": 1}, "b": {"a": 1, "x": 1}}, ["x", "y"])["b"]
    {'x': Fraction(3, 4), 'y': Fraction(1, 4)}
    """
    names = dict.fromkeys([*sources, *corpora])
    for corpus, weights in corpora.items():
        if corpus in sources:
            raise MixpickError(f"corpora.{corpus}: a source has this name; choose another")
        for part in weights:
            if part not in names:
                raise MixpickError(f"corpora.{corpus}: {unknown('source or corpus', part, names)}")
        if not any(weights.values()):
            raise MixpickError(f"corpora.{corpus}: at least one weight must be positive")
    try:
        parts_first = list(TopologicalSorter(corpora).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise MixpickError(f"corpora.{cycle[0]}: contains itself ({' > '.join(cycle)})") from None

    flat = {source: {source: Fraction(1)} for source in sources}
    depth = dict.fromkeys(sources, 0)
    for corpus in (name for name in parts_first if name in corpora):
        depth[corpus] = 1 + max(depth[part] for part in corpora[corpus])
        if depth[corpus] > DEEPEST_NESTING:
            raise MixpickError(f"corpora.{corpus}: corpora nest at most {DEEPEST_NESTING} deep")
        total: dict[str, Fraction] = defaultdict(Fraction)
        for part, share in shares(corpora[corpus]).items():
            for source, within in flat[part].items():
                total[source] += share * within
        flat[corpus] = dict(total)
    return {name: flat[name] for name in names}
