"""Several studies on one benchmark, as if they were one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mixpick.analysis.carry_over import with_scale_note
from mixpick.analysis.results import REAL, Results
from mixpick.digests import digest
from mixpick.errors import MixpickError
from mixpick.formatting import listed
from mixpick.layout import Layout


@dataclass
class _Names:
    """What each name stands for, as facts. Two meanings are one unless a fact differs."""

    meanings: dict[str, dict[str, object]] = field(default_factory=dict)

    def of(self, name: str, study: str, facts: dict[str, object]) -> str:
        """The first name that is free, or that already has this meaning."""
        label, number = name, 1
        while any(self.meanings.get(label, {}).get(key, x) != x for key, x in facts.items()):
            label, number = f"{name} ({study}{f', {number}' * (number > 1)})", number + 1
        self.meanings.setdefault(label, {}).update(facts)
        return label


def join(studies: Sequence[Results]) -> Results:
    """A run that several studies share counts once. A name that means something else in a later
    study gets that study's name after it."""
    for other in studies[1:]:
        _require_same_benchmark(studies[0], other)
    names = _Names(), _Names(), _Names()
    last_first = [_renamed(study, place, *names) for place, study in enumerate(studies)][::-1]

    def merged(part: str) -> dict:
        """In the order of the studies, with the earliest one's entry for each name."""
        earliest = {key: x for study in last_first for key, x in getattr(study, part).items()}
        return {key: earliest[key] for study in last_first[::-1] for key in getattr(study, part)}

    runs = {(run.model, run.corpus, run.seed): run for study in last_first for run in study.runs}
    models = list(merged("kinds"))
    audits = {digest(study.audit): study.audit for study in studies if study.audit}
    cautions = (text for x in studies for text in x.cautions if text != x.scale_note)
    joined = Results(
        listed(dict.fromkeys(study.name for study in studies)),
        studies[0].tasks,
        dict(sorted(merged("corpora").items(), key=lambda item: -item[1].real_share)),
        sorted(runs.values(), key=lambda run: models.index(run.model)),
        list(dict.fromkeys(cautions)),
        audit=audits.popitem()[1] if len(audits) == 1 else None,
        audit_length=next((study.audit_length for study in studies if study.audit), None),
        baseline=studies[0].baseline,
        questions=list(dict.fromkeys(x for study in last_first[::-1] for x in study.questions)),
        kinds=merged("kinds"),
        lengths=merged("lengths"),
        references=merged("references"),
        left_out=merged("left_out"),
        learned=merged("learned"),
    )
    return with_scale_note(joined) if any(study.scale_note for study in studies) else joined


def _require_same_benchmark(first: Results, other: Results) -> None:
    apart = f"{first.name} and {other.name} cannot share tables"
    if len(odd := first.tasks.index.symmetric_difference(other.tasks.index)):
        raise MixpickError(f"{apart}: only one is scored on {listed(odd, 5)}")
    if len(odd := first.tasks.index[~np.isclose(first.unit, other.unit, 1e-6, 0).all(axis=1)]):
        raise MixpickError(
            f"{apart}: seasonal naive's scores differ on {listed(odd, 5)}, so their data differ"
        )


def _renamed(
    study: Results, place: int, models: _Names, corpora: _Names, references: _Names
) -> Results:
    model = {x: models.of(x, study.name, _model_facts(study, x)) for x in study.models}
    corpus = {x: corpora.of(x, study.name, _corpus_facts(study, x, place)) for x in study.corpora}
    scores = {x: run.scores.sort_index().to_numpy() for x, run in study.references.items()}
    return replace(
        study,
        runs=[
            replace(run, model=model[run.model], corpus=corpus[run.corpus]) for run in study.runs
        ],
        corpora={corpus[name]: each for name, each in study.corpora.items()},
        kinds={model[name]: study.kinds[name] for name in model},
        lengths={model[name]: length for name, length in study.lengths.items()},
        references={
            references.of(name, study.name, {"scores": scores[name].round(6).tolist()}): run
            for name, run in study.references.items()
        },
        questions=[(model[owner], corpus[a], corpus[b]) for owner, a, b in study.questions],
        left_out={part: corpus[name] for part, name in study.left_out.items()},
        learned={corpus[x]: replace(y, model=model[y.model]) for x, y in study.learned.items()},
    )


def _model_facts(study: Results, model: str) -> dict[str, object]:
    run = study.runs_of(model, study.trained(model)[0])[0]
    code = {key: run.training[key] for key in ("components",) if key in run.training}
    return {"kind": study.kinds[model], "budget": run.budget, **code}


def _corpus_facts(study: Results, corpus: str, place: int) -> dict[str, object]:
    """Its shares, and the key of each source's windows at each length and count."""
    shares, layout = study.corpora[corpus].shares, Layout(Path())
    facts: dict[str, object] = {"shares": {name: round(x, 3) for name, x in shares.items()}}
    keys = study.provenance.keys if study.provenance else {}
    for model in (model for model in study.models if study.has(model, corpus)):
        record, length = study.runs_of(model, corpus)[0].training, study.lengths.get(model)
        for source in shares:
            is_real = source == REAL
            path = (
                layout.real(length) / "audit.json" if is_real else layout.shard(source, 0, length)
            )
            # Without keys, nothing shows that two studies' windows are the same.
            size = record["window_length"], record["corpus_windows"]
            facts[f"{source} {size}"] = keys.get(path.as_posix(), place)
    return facts
