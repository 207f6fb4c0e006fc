"""Reading a study's results folder."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from mixpick.analysis.cautions import (
    SMALL_SCALE,
    missing_season,
    unequal_budgets,
    uneven_training,
    unexpected_shares,
)
from mixpick.analysis.results import (
    METRICS,
    REAL,
    Composition,
    Learned,
    Results,
    ScoredRun,
)
from mixpick.analysis.score_files import Baseline, require_files
from mixpick.corpus.manifest import source_counts
from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, require_format, write_text
from mixpick.formatting import listed

FORMAT_VERSION = 1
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


def load_results(folder: PathLike) -> Results:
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
            *unequal_budgets(runs),
            *uneven_training(runs),
            *unexpected_shares(corpora, study["corpora"]),
            *missing_season(study["settings"].get("benchmark", {}), folder / "benchmark.json"),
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
        {(run.model, run.corpus, run.seed): run.scores for run in load_results(folder).runs},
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
