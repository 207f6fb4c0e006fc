"""Several studies on one benchmark, as if they were one."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mixpick.analysis.results import Composition, Results, ScoredRun
from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.formatting import listed
from mixpick.layout import Layout


def join(studies: Sequence[Results]) -> Results:
    """A run that several studies share counts once. A name that means something else in a later
    study gets that study's name after it."""
    first = studies[0]
    for other in studies[1:]:
        _require_same_benchmark(first, other)
    models, corpora, references = _Names(), _Names(), _Names()
    runs: dict[tuple[str, str, int], ScoredRun] = {}
    joined = Results(listed(dict.fromkeys(each.name for each in studies)), first.tasks, {}, [])
    compositions: dict[str, Composition] = {}
    lengths: dict[str, int] = {}
    scored: dict[str, ScoredRun] = {}
    kinds, questions = {}, []
    for study in studies:
        model_of, corpus_of = {}, {}
        for model in study.models:
            budget = study.runs_of(model, study.trained(model)[0])[0].budget
            edits = study.provenance.edited if study.provenance else {}
            trainers = {name: x for name, x in edits.items() if ".generators." not in name}
            meaning = digest(study.kinds[model], budget, trainers)
            model_of[model] = name = models.of(model, study.name, meaning.__eq__, meaning)
            kinds[name] = study.kinds[model]
            lengths |= {name: study.lengths[model]} if model in study.lengths else {}
        for corpus, composition in study.corpora.items():
            sources = _sources(study, corpus)
            corpus_of[corpus] = corpora.of(corpus, study.name, sources.agrees, sources)
            compositions.setdefault(corpus_of[corpus], composition)
        for run in study.runs:
            run = replace(run, model=model_of[run.model], corpus=corpus_of[run.corpus])
            runs.setdefault((run.model, run.corpus, run.seed), run)
        for name, run in study.references.items():
            meaning = digest(run.scores.sort_index().to_numpy().round(6).tolist())
            scored.setdefault(references.of(name, study.name, meaning.__eq__, meaning), run)
        questions += [(model_of[m], corpus_of[a], corpus_of[b]) for m, a, b in study.questions]
    return replace(
        joined,
        corpora=dict(sorted(compositions.items(), key=lambda item: -item[1].real_share)),
        runs=list(runs.values()),
        cautions=list(dict.fromkeys(text for study in studies for text in study.cautions)),
        baseline=first.baseline,
        kinds=kinds,
        lengths=lengths,
        references=scored,
        questions=list(dict.fromkeys(questions)),
    )


def _require_same_benchmark(first: Results, other: Results) -> None:
    apart = f"{first.name} and {other.name} cannot share tables"
    if len(odd := first.tasks.index.symmetric_difference(other.tasks.index)):
        raise MixpickError(f"{apart}: only one is scored on {listed(odd, 5)}")
    if len(odd := first.tasks.index[~np.isclose(first.unit, other.unit, 1e-6, 0).all(axis=1)]):
        raise MixpickError(
            f"{apart}: seasonal naive scores otherwise on {listed(odd, 5)}, so their data differ"
        )


class _Names:
    def __init__(self) -> None:
        self._meanings: dict[str, object] = {}

    def of(self, name: str, study: str, agrees: Callable[..., bool], meaning: object) -> str:
        """The first name that is free, or that already has this meaning."""
        label, number = name, 1
        while not agrees(self._meanings.setdefault(label, meaning)):
            label, number = f"{name} ({study}{f', {number}' * (number > 1)})", number + 1
        return label


class _Sources:
    """A corpus's shares, and the key of each source's windows at each length."""

    def __init__(self, shares: Hashable, keys: dict[str, str]) -> None:
        self.shares, self.keys = shares, keys

    def agrees(self, other: "_Sources") -> bool:
        shared = self.keys.keys() & other.keys.keys()
        same = self.shares == other.shares and all(self.keys[x] == other.keys[x] for x in shared)
        if same:
            other.keys |= self.keys
        return same


def _sources(study: Results, corpus: str) -> _Sources:
    shares, keys = study.corpora[corpus].shares, {}
    known = study.provenance.keys if study.provenance else {}
    for model in study.models:
        for run in study.runs_of(model, corpus)[:1] if study.has(model, corpus) else ():
            size = run.training["window_length"], run.training["corpus_windows"]
            for source in shares:
                path = Layout(Path()).shard(source, 0, study.lengths.get(model)).as_posix()
                # Without keys nothing shows that two studies' windows are the same.
                keys[f"{source} {size}"] = known.get(path, study.name)
    return _Sources(tuple(sorted((name, round(x, 3)) for name, x in shares.items())), keys)
