"""Random windows of each source that a study trained on."""

import numpy as np

from mixpick.analysis.results import REAL, Results
from mixpick.analysis.study_folder import manifest_path
from mixpick.corpus.manifest import Corpus
from mixpick.files import PathLike

SEED = 42


class Sources:
    """Reads each source through the corpus that holds the most of it."""

    def __init__(self, results: Results, folder: PathLike) -> None:
        self._corpora, self._folder = results.corpora, folder
        names = {source for corpus in results.corpora.values() for source in corpus.counts}
        self.names = sorted(names, key=lambda name: (name != REAL, name))

    def sample(self, source: str, count: int) -> np.ndarray:
        """Up to `count` distinct windows, in random order."""
        name = max(self._corpora, key=lambda name: self._corpora[name].counts.get(source, 0))
        counts = self._corpora[name].counts
        # A manifest lists its sources one after another.
        first = sum(list(counts.values())[: list(counts).index(source)])
        random = np.random.default_rng(SEED)
        rows = random.choice(counts[source], min(count, counts[source]), replace=False)
        return Corpus(manifest_path(self._folder, name)).read(first + rows)
