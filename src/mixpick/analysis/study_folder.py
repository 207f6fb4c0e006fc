"""Reading a study's results folder, and checking that its comparisons are fair."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mixpick.analysis.results import (
    METRICS,
    REAL,
    Baseline,
    Composition,
    Learned,
    Results,
    ScoredRun,
    require_files,
)
from mixpick.analysis.wording import listed
from mixpick.corpus.manifest import source_counts
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, require_format, write_text

FORMAT_VERSION = 1
SMALL_SCALE = (
    "This is a small-scale study, not the paper's ranking. It shows what helps small, briefly "
    "trained models on its own tasks, which may not carry over to full size."
)
_RUN_FILES = ("all_results.csv", "training.json", "evaluation.json")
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
# The order of the paper's tables. Other models follow as the study lists them.
_MODEL_ORDER = {"moirai": 0, "chronos": 1}


def read_study(folder: PathLike) -> Results:
    """The runs that `study.json` lists. Whatever else lies in the folder is ignored."""
    folder = Path(folder)
    study = _record(folder / "study.json", "name", "small_scale", "settings", "corpora", "runs")
    places = _run_folders(folder, study["runs"])
    baseline = Baseline(folder / "baseline" / "all_results.csv")
    runs = [_read_run(*run, place, baseline) for run, place in places.items()]
    runs.sort(key=lambda run: _MODEL_ORDER.get(run.model, len(_MODEL_ORDER)))
    corpora = {
        name: _composition(manifest_path(folder, name))
        for name in dict.fromkeys(corpus for _, corpus, _ in places)
    }
    audit = folder / REAL / "audit.json"
    uses_real = any(corpus.real_share for corpus in corpora.values())
    return Results(
        name=study["name"],
        tasks=baseline.tasks,
        corpora=dict(sorted(corpora.items(), key=lambda item: -item[1].real_share)),
        runs=runs,
        cautions=[
            *([SMALL_SCALE] if study["small_scale"] else []),
            *_unequal_budgets(runs),
            *_uneven_training(runs),
            *_unexpected_shares(corpora, study["corpora"]),
        ],
        small_scale=study["small_scale"],
        settings=study["settings"],
        audit=_record(audit, *_AUDIT) if uses_real else None,
        baseline=_record(folder / "baseline" / "evaluation.json", "examples"),
        left_out=study.get("left_out", {}),
        learned={
            corpus: _learned(folder, corpus, model, study["settings"]["search"]["goals"])
            for corpus, model in study.get("learned", {}).items()
        },
    )


def manifest_path(folder: PathLike, corpus: str) -> Path:
    return Path(folder) / "corpora" / f"{corpus}.json"


def write_scores(folder: PathLike, out: PathLike) -> None:
    """Write one row for each trained run and task, with its normalised CRPS and MASE."""
    scores = pd.concat(
        {(run.model, run.corpus, run.seed): run.scores for run in read_study(folder).runs},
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


def _run_folders(
    folder: Path, runs: Iterable[Mapping[str, Any]]
) -> dict[tuple[str, str, int], Path]:
    places = {}
    for run in runs:
        model, corpus, seed = run["model"], run["corpus"], run["seed"]
        places[model, corpus, seed] = folder / "runs" / model / corpus / f"seed{seed}"
    if not places:
        raise MixpickError(f"{folder / 'study.json'} lists no run")
    require_files(
        {
            f"{model} on {corpus}, seed {seed}": [place / name for name in _RUN_FILES]
            for (model, corpus, seed), place in places.items()
        }
    )
    return places


def _read_run(model: str, corpus: str, seed: int, place: Path, baseline: Baseline) -> ScoredRun:
    training = _record(
        place / "training.json", *_BUDGET, "settings", "code", "skipped_steps", "loss"
    )
    evaluation = _record(place / "evaluation.json", "benchmark", "forecast", "examples")
    budget = {
        **{key: training[key] for key in _BUDGET},
        **flatten(training["settings"]),
        **flatten({"forecast": evaluation["forecast"], "benchmark": evaluation["benchmark"]}),
    }
    scores = baseline.normalise(place / "all_results.csv")
    return ScoredRun(model, corpus, seed, scores, training, evaluation, budget)


def _learned(folder: Path, corpus: str, model: str, goals: Mapping[str, Any]) -> Learned:
    keys = ("weights", "proxies", "tasks", "explained", "predicted_change")
    proposal = _record(folder / "search" / f"{corpus}.json", *keys)
    return Learned(model, goals[corpus.removesuffix(f"-{model}")], proposal)


def _composition(manifest: Path) -> Composition:
    counts = {source: count for source, count in source_counts(manifest).items() if count}
    total = sum(counts.values())
    return Composition({source: count / total for source, count in counts.items()}, counts)


def _unequal_budgets(runs: Sequence[ScoredRun]) -> Iterator[str]:
    for model in dict.fromkeys(run.model for run in runs):
        own = [run for run in runs if run.model == model]
        budgets = [run.budget for run in own]
        usual = max(budgets, key=budgets.count)
        odd: dict[str, list[str]] = {}
        for run in own:
            differences = [
                f"{key} {run.budget.get(key)} instead of {usual.get(key)}"
                for key in {**usual, **run.budget}
                if run.budget.get(key) != usual.get(key)
            ]
            if differences:
                odd.setdefault(listed(differences), []).append(f"{run.corpus} (seed {run.seed})")
        for difference, names in odd.items():
            yield (
                f"Budgets differ: {model} on {listed(names)} had {difference}. "
                "Comparisons across budgets are not fair and get no verdict."
            )


def _uneven_training(runs: Sequence[ScoredRun]) -> Iterator[str]:
    """Differences that may be harmless, and so leave the verdicts standing."""
    for model in dict.fromkeys(run.model for run in runs):
        own = [run for run in runs if run.model == model]
        if len(versions := {run.training["code"] for run in own}) > 1:
            yield f"The runs of {model} were trained by {len(versions)} versions of the code."
        skipped = [
            f"{steps:,} on {run.corpus} (seed {run.seed})"
            for run in own
            if (steps := run.training["skipped_steps"])
        ]
        if skipped:
            yield f"{model} skipped steps that were not finite: {listed(skipped, 5)}."


def _unexpected_shares(
    corpora: Mapping[str, Composition], configured: Mapping[str, Mapping[str, float]]
) -> Iterator[str]:
    for name, corpus in corpora.items():
        wanted = configured.get(name, {}).get(REAL, 0.0)
        # Rounding to whole windows moves each source by less than one.
        if abs(corpus.real_share - wanted) * sum(corpus.counts.values()) > len(corpus.counts):
            yield (
                f"The manifest of {name} holds {corpus.real_share:.1%} real windows, but the study "
                f"asks for {wanted:.1%}. Tables and figures use the manifest's share."
            )
