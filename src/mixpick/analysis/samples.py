"""Random windows of each source that a study trained on."""

from pathlib import Path

import numpy as np

from mixpick.analysis.results import REAL, Results
from mixpick.corpus.manifest import Corpus
from mixpick.files import PathLike
from mixpick.layout import Layout

SEED = 42


class Sources:
    """Reads each source through the corpus that holds the most of it.

    Features depend on length. So where models have different window lengths, a source is read at
    the one that has the most sources, if it is there, and all are cut to the shortest that is read.
    """

    def __init__(self, results: Results, folder: PathLike) -> None:
        self._corpora, layout = results.corpora, Layout(Path(folder))
        used = {(run.corpus, results.lengths.get(run.model)) for run in results.runs}
        held = {
            length: [name for name in self._corpora if (name, length) in used]
            for length in results.lengths_in_use
        }
        self._chosen: dict[str, str] = {}
        manifests = {}
        for length in sorted(held, key=lambda length: -len(self._sources(held[length]))):
            for source in self._sources(held[length]) - self._chosen.keys():
                name = max(held[length], key=lambda x: self._corpora[x].counts.get(source, 0))
                self._chosen[source], manifests[source] = name, layout.manifest(name, length)
        self._manifests = manifests
        self._length = min(Corpus(path).length for path in set(manifests.values()))
        self.names = sorted(manifests, key=lambda name: (name != REAL, name))

    def sample(self, source: str, count: int) -> np.ndarray:
        """Up to `count` distinct windows, in random order."""
        counts = self._corpora[self._chosen[source]].counts
        # A manifest lists its sources one after another.
        first = sum(list(counts.values())[: list(counts).index(source)])
        random = np.random.default_rng(SEED)
        rows = random.choice(counts[source], min(count, counts[source]), replace=False)
        return Corpus(self._manifests[source]).read(first + rows)[:, : self._length]

    def _sources(self, corpora: list[str]) -> set[str]:
        return {source for name in corpora for source in self._corpora[name].counts}
