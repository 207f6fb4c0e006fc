"""Where a real source ends, against all of a study's benchmarks.

The cut is part of the source's key, so planning must know it. It reads the data once for each
source and benchmark, and keeps the answer in the store.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mixpick.corpus.real.settings import RealSettings
from mixpick.digests import digest
from mixpick.files import read_json, require_format, write_json
from mixpick.logs import without_warnings
from mixpick.store.components import component

if TYPE_CHECKING:
    from mixpick.benchmark.benchmarks import Benchmark
    from mixpick.study.recipes import Recipes

FORMAT_VERSION = 1
Cut = dict[str, int]
"""The points that are kept of each series that must end early."""


class Cuts:
    def __init__(self, recipes: "Recipes") -> None:
        self._recipes, self._study = recipes, recipes.study
        self._unsaved: dict[Path, Cut] = {}

    def of(self, source_key: str) -> tuple[Cut, list[str | None]]:
        """The cut, and the benchmarks that it leaves out because they must first be downloaded."""
        study = self._study
        # The embedded pool is kept apart from the built-in benchmarks by the names of its data.
        guarded = {
            name: settings
            for name, settings in study.all_benchmarks.items()
            if "own" in (study.real.origin, settings.origin)
        }
        unseen = [name for name, each in guarded.items() if each.kind.is_downloaded(each)]
        paths = {name: self._path(source_key, name) for name in guarded if name not in unseen}
        unknown = [
            x for x, path in paths.items() if path not in self._unsaved and not path.exists()
        ]
        with without_warnings():
            benchmarks = [guarded[name].kind.open(guarded[name]) for name in unknown]
            found = find_cuts(study.real, study.real_datasets, benchmarks)
        self._unsaved |= {paths[name]: cut for name, cut in zip(unknown, found, strict=True)}
        return merged(map(self._read, paths.values())), unseen

    def save(self) -> None:
        for path, cut in self._unsaved.items():
            write_json(path, {"format": FORMAT_VERSION, "cut": cut})

    def _path(self, source_key: str, benchmark: str | None) -> Path:
        guard = component("mixpick.benchmark.held_out").identity
        key = digest(source_key, self._recipes.benchmark(benchmark).key, guard)
        return self._recipes.store.root / "cuts" / f"{key}.json"

    def _read(self, path: Path) -> Cut:
        if path in self._unsaved:
            return self._unsaved[path]
        require_format(path, saved := read_json(path), FORMAT_VERSION)
        return saved["cut"]


def find_cuts(
    real: RealSettings, datasets: Iterable[str], benchmarks: Sequence["Benchmark"]
) -> list[Cut]:
    if not benchmarks:
        return []
    from mixpick.benchmark.held_out import find_cut
    from mixpick.series.reading import OwnData, read_series

    if file := real.local_copy():
        source = read_series(file, real.reading)
    else:
        from mixpick.corpus.real.embedded import all_series

        source = OwnData("", all_series(datasets))
    return [find_cut(source, benchmark) for benchmark in benchmarks]


def merged(cuts: Iterable[Mapping[str, int]]) -> Cut:
    """The earliest end of each series.

    >>> merged([{"a": 5, "b": 9}, {"b": 7}])
    {'a': 5, 'b': 7}
    """
    earliest: Cut = {}
    for cut in cuts:
        for name, points in cut.items():
            earliest[name] = min(points, earliest.get(name, points))
    return earliest
