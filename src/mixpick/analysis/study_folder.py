"""Reading a study's results folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mixpick.analysis.carry_over import with_scale_note
from mixpick.analysis.cautions import (
    missing_season,
    unequal_budgets,
    uneven_training,
    unexpected_shares,
    unverified_results,
)
from mixpick.analysis.results import (
    METRICS,
    Composition,
    Learned,
    Provenance,
    Results,
    ScoredRun,
)
from mixpick.analysis.score_files import Baseline, require_files
from mixpick.corpus.manifest import source_counts
from mixpick.errors import MixpickError, unknown
from mixpick.files import PathLike, read_json, require_format, write_text
from mixpick.formatting import listed
from mixpick.layout import Layout, Run
from mixpick.store.results import read_record, record_path

FORMAT_VERSION = 1
_SCORES = "all_results.csv"
_BUDGET = (
    "parameters",
    "steps",
    "batch",
    "windows_seen",
    "corpus_windows",
    "window_length",
    "precision",
)
_AUDIT = ("origin", "overlapping", "left_out", "too_short", "datasets")
_PAPER_MODELS = ("moirai", "chronos")
# Models of other kinds follow, as the study lists them.
_KIND_ORDER = {"scout": 0, "moirai": 1, "chronos": 2}


def load_results(folder: PathLike, benchmark: str | None = None) -> Results:
    """Read a finished study from its folder, such as `results/quick`, or from a copy of that.

    The scores are those on the main benchmark, or on the further one that `benchmark` names.
    Only the runs that `study.json` lists are read, and no shard or checkpoint is opened. A missing
    run, an unusable score or an unknown benchmark raises a `MixpickError` that names it.
    """
    layout = Layout(Path(folder))
    study = _record(layout.description, "name", "small_scale", "settings", "corpora", "runs")
    further, lengths = study.get("benchmarks", {}), study.get("lengths", {})
    if benchmark is not None and benchmark not in further:
        raise unknown("benchmark", benchmark, further)
    listed_runs = [Run(run["model"], run["corpus"], run["seed"]) for run in study["runs"]]
    _require_runs(layout, listed_runs, benchmark)
    provenance = _provenance(study)
    _require_described(layout, provenance.keys if provenance else {})
    baseline = Baseline(layout.baseline(benchmark) / _SCORES)
    runs = [_read_run(layout, run, benchmark, baseline) for run in dict.fromkeys(listed_runs)]
    kinds = {run.model: run.model if run.model in _PAPER_MODELS else "own" for run in runs}
    kinds |= study.get("kinds", {})
    runs.sort(key=lambda run: _KIND_ORDER.get(kinds[run.model], len(_KIND_ORDER)))
    # A corpus has the same counts at each length, so any of its manifests will do.
    manifests = {x.corpus: layout.manifest(x.corpus, lengths.get(x.model)) for x in listed_runs}
    augmented = study.get("augmented", {})
    corpora = {name: _composition(path, augmented) for name, path in manifests.items()}
    real_lengths = {lengths.get(run.model) for run in runs if corpora[run.corpus].real_share}
    audit_length = min(real_lengths, key=lambda length: length or 0, default=None)
    references = study.get("references", {}).get(benchmark or "", [])
    results = Results(
        name=study["name"],
        tasks=baseline.tasks,
        corpora=dict(sorted(corpora.items(), key=lambda item: -item[1].real_share)),
        runs=runs,
        cautions=[
            *unverified_results(_unverified(provenance, benchmark)),
            *unequal_budgets(runs),
            *uneven_training(runs, keyed=provenance is not None),
            *unexpected_shares(corpora, study["corpora"]),
            *missing_season(
                further[benchmark] if benchmark else study["settings"].get("benchmark", {}),
                layout.scored(benchmark) / "benchmark.json",
            ),
        ],
        settings=study["settings"],
        audit=_record(layout.real(audit_length) / "audit.json", *_AUDIT) if real_lengths else None,
        audit_length=audit_length,
        baseline=_record(layout.baseline(benchmark) / "evaluation.json", "examples"),
        left_out=study.get("left_out", {}),
        learned={
            corpus: _learned(layout, corpus, model, study["settings"]["search"]["goals"])
            for corpus, model in study.get("learned", {}).items()
        },
        benchmark=benchmark,
        benchmarks=list(further),
        kinds=kinds,
        lengths=lengths,
        provenance=provenance,
        references={
            x: _read_reference(layout.reference(x, benchmark), baseline) for x in references
        },
        questions=[tuple(each) for each in study.get("questions", [])],
        unit=baseline.unit,
    )
    return with_scale_note(results) if study["small_scale"] else results


def write_scores(folder: PathLike, out: PathLike, benchmark: str | None = None) -> None:
    """Write one row for each trained run and task, with its normalised CRPS and MASE."""
    runs = load_results(folder, benchmark).runs
    scores = pd.concat(
        {(run.model, run.corpus, run.seed): run.scores for run in runs},
        names=["model", "corpus", "seed", "task"],
    )
    write_text(out, scores.to_csv(header=[name.lower() for name in METRICS], lineterminator="\n"))


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys.

    >>> flatten({"a": {"b": 1}, "c": [2]})
    {'a.b': 1, 'c': [2]}
    """
    flat = {}
    for key, value in values.items():
        nested = isinstance(value, Mapping)
        flat.update(flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value})
    return flat


def _record(path: Path, *keys: str) -> dict[str, Any]:
    record = read_json(path)
    require_format(path, record, FORMAT_VERSION)
    if missing := [key for key in keys if key not in record]:
        raise MixpickError(f"{path} lacks {listed(map(repr, missing))}")
    return record


def _require_runs(layout: Layout, runs: Sequence[Run], benchmark: str | None) -> None:
    if not runs:
        raise MixpickError(f"{layout.description} lists no run")
    require_files(
        {
            f"{run.model} on {run.corpus}, seed {run.seed}": [
                layout.scores(run, benchmark) / _SCORES,
                layout.run(run) / "training.json",
                layout.scores(run, benchmark) / "evaluation.json",
            ]
            for run in runs
        }
    )


def _require_described(layout: Layout, keys: Mapping[str, str]) -> None:
    """A study that is partly rerun has new results beside old ones, which must not be compared."""
    for name, key in keys.items():
        path = layout.folder / name
        is_read = path.name in ("model", _SCORES, "audit.json")
        if is_read and (record := read_record(record_path(path))) and record.key != key:
            raise MixpickError(
                f"{path} was made with other settings, data or code than {layout.description} "
                "describes: run the study to its end"
            )


def _read_run(layout: Layout, run: Run, benchmark: str | None, baseline: Baseline) -> ScoredRun:
    training = _record(
        layout.run(run) / "training.json", *_BUDGET, "settings", "skipped_steps", "loss"
    )
    scored = layout.scores(run, benchmark)
    evaluation = _record(scored / "evaluation.json", "benchmark", "forecast", "examples")
    budget = {
        **{key: training[key] for key in _BUDGET},
        **flatten(training["settings"]),
        **flatten({"forecast": evaluation["forecast"], "benchmark": evaluation["benchmark"]}),
    }
    return ScoredRun(*run, baseline.normalise(scored / _SCORES), training, evaluation, budget)


def _read_reference(folder: Path, baseline: Baseline) -> ScoredRun:
    evaluation = _record(folder / "evaluation.json")
    return ScoredRun(folder.name, "", 0, baseline.normalise(folder / _SCORES), {}, evaluation)


def _provenance(study: Mapping[str, Any]) -> Provenance | None:
    if (given := study.get("provenance")) is None:
        return None
    return Provenance(given["keys"], given["edited"], given["harmless"], given["unverified"])


def _unverified(provenance: Provenance | None, benchmark: str | None) -> dict[str, str]:
    """Release 0.1.0 scored on the main benchmark alone, so its scores concern no other."""
    reasons = provenance.unverified if provenance else {}
    return {
        path: why for path, why in reasons.items() if not (benchmark and path.endswith(_SCORES))
    }


def _learned(layout: Layout, corpus: str, model: str, goals: Mapping[str, Any]) -> Learned:
    keys = ("weights", "proxies", "tasks", "explained", "predicted_change")
    proposal = _record(layout.search / f"{corpus}.json", *keys)
    return Learned(model, goals[corpus.removesuffix(f"-{model}")], proposal)


def _composition(manifest: Path, augmented: Mapping[str, float]) -> Composition:
    counts = {source: count for source, count in source_counts(manifest).items() if count}
    total = sum(counts.values())
    return Composition(
        {source: count / total for source, count in counts.items()}, counts, augmented
    )
