"""Which files of each data set to download, when the whole pool is more than the budget."""

import heapq
from collections.abc import Mapping, Sequence

from mixpick.digests import digest
from mixpick.errors import MixpickError


def spread(count: int, among: int, phase: float) -> list[int]:
    """`count` evenly spaced places of `among`, shifted by a `phase` in [0, 1).

    >>> spread(3, 96, 0.5)
    [16, 48, 80]
    """
    shift = int(phase * among)
    return [(place * among + shift) // count for place in range(count)]


def choose_files(
    sizes: Mapping[str, Sequence[int]],
    windows: Mapping[str, int],
    supply: Mapping[str, int],
    budget: float,
    seed: int,
) -> dict[str, list[int]]:
    """The places of the files to read in each data set, whose `sizes` sum to at most `budget`.

    Each gets the files that it needs to supply its windows. The rest of the budget goes, a file at
    a time, to the data set that has the fewest bytes for each of its windows.
    """

    def files(name: str, count: int) -> list[int]:
        return spread(count, len(sizes[name]), int(digest(seed, name), 16) % 2**32 / 2**32)

    def cost(name: str, count: int) -> int:
        return sum(sizes[name][place] for place in files(name, count))

    if sum(map(sum, sizes.values())) <= budget:
        return {name: list(range(len(sizes[name]))) for name in sizes}
    counts = {name: -(-len(sizes[name]) * windows[name] // supply[name]) for name in sizes}
    spent = sum(cost(name, count) for name, count in counts.items())
    if spent > budget:
        raise MixpickError(
            f"real.download_gb is {budget / 1e9:g}, but the windows need at least "
            f"{spent / 1e9:.4g} GB: raise it, or leave data sets out with real.exclude"
        )
    queue = sorted((cost(name, count) / windows[name], name) for name, count in counts.items())
    while queue:
        _, name = heapq.heappop(queue)
        if counts[name] == len(sizes[name]):
            continue
        larger = cost(name, counts[name] + 1)
        if (total := spent - cost(name, counts[name]) + larger) <= budget:
            spent = total
            counts[name] += 1
            heapq.heappush(queue, (larger / windows[name], name))
    return {name: files(name, count) for name, count in counts.items()}
