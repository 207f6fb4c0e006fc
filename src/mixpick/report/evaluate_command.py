"""`mixpick evaluate`: one model on a benchmark's folder or a user's file, outside any study."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

from mixpick.benchmark.evaluation import Benchmark, evaluate
from mixpick.benchmark.leaderboard import CRPS, MASE, TASK, UnusableScore
from mixpick.benchmark.predictor import Predictor
from mixpick.benchmark.references import by_name, require_usable, with_defaults
from mixpick.benchmark.registry import ORIGINS, UNIT, origin_of
from mixpick.benchmark.scoring import score_reference
from mixpick.benchmark.tasks import all_tasks
from mixpick.benchmark.trained import as_predictor
from mixpick.errors import MixpickError
from mixpick.files import require_output
from mixpick.memory import keep_freed_memory
from mixpick.models.registry import load_forecaster


def evaluate_command(
    model: str,
    benchmark: Path,
    out: Path,
    *,
    horizon: int | None = None,
    season: int | None = None,
    reading: Mapping[str, Any] | None = None,
    tasks: Sequence[str] | None = None,
    domains: Sequence[str] | None = None,
    terms: Sequence[str] | None = None,
    references: Sequence[str] = (),
    forecast: Mapping[str, Any] | None = None,
    seed: int | None = None,
    device: str = "auto",
) -> str:
    """Score a model and its references, write `out`, and return a summary to print."""
    require_output(out, (), [benchmark, *map(Path, references)])
    if model == UNIT and forecast:
        raise MixpickError(f"{model} takes no forecast settings, got {', '.join(forecast)}")
    forecaster = None if model == UNIT else load_forecaster(model, forecast, device)
    filters: dict[str, Any] = {"tasks": tasks, "domains": domains, "terms": terms}
    chosen = Benchmark.open(benchmark, horizon=horizon, season=season, reading=reading, **filters)
    keep_freed_memory()
    rivals = with_defaults(by_name(references), benchmark.is_file())
    rivals = {name: each for name, each in rivals.items() if each != model or forecast}
    label = f"{model} with your settings" if model in rivals.values() else model
    for each in rivals.values():
        require_usable(each, chosen.name, chosen.tasks)
    lines = []
    scored: Predictor | str = UNIT
    if forecaster:
        seed = forecaster.seed if seed is None else seed
        scored = predictor = as_predictor(forecaster, chosen.name, seed)
        used = {"context": predictor.context, **predictor.settings, "seed": seed}
        shown = ", ".join(f"{key}={value}" for key, value in used.items() if value is not None)
        lines.append(f"Forecast with {shown}.")

    with TemporaryDirectory() as scratch:
        own, unit = (out, Path(scratch, "own.json")), (Path(scratch, "unit"), Path(scratch, "json"))
        # Those that were asked for may have taken hours, so their scores are kept.
        kept = Path(f"{out}.references" if references else scratch)
        theirs = {name: (kept / f"{name}.csv", Path(scratch, f"{name}.details")) for name in rivals}
        for name, each in rivals.items():
            (results, details), progress = theirs[name], kept / f".{name}.json"
            score_reference(
                each, chosen, results, details, device, progress_file=progress, keep_progress=True
            )
        rows = evaluate(scored, chosen, *own)
        lines.append(_summary(chosen, rows, evaluate(UNIT, chosen, *unit), season))
        if theirs or forecaster:
            from mixpick.report.evaluate_ranking import ranked_with_references  # It loads pandas.

            try:
                lines += ranked_with_references(label, own, unit, theirs)
            except UnusableScore as error:
                lines.append(f"There is no ranking: {error.problem}.")
    return "\n".join(lines)


def _summary(
    benchmark: Benchmark,
    rows: Sequence[Mapping[str, Any]],
    baseline: Sequence[Mapping[str, Any]],
    season: int | None,
) -> str:
    title = origin_of(benchmark.name).title if benchmark.name in ORIGINS else None
    if title is None:
        lines = [f"Scored {benchmark.name}."]
    elif len(rows) == (whole := len(all_tasks(benchmark.name))):
        lines = [f"Scored all {whole} tasks of {title}."]
    else:
        lines = [
            f"Scored only {len(rows)} of the {whole} tasks of {title}. "
            "These means are not comparable with those of the whole."
        ]
    for name, metric in (("CRPS", CRPS), ("MASE", MASE)):
        ratios = {
            row[TASK]: row[metric] / base[metric] if base[metric] else math.nan
            for row, base in zip(rows, baseline, strict=True)
        }
        if undefined := [task for task, ratio in ratios.items() if not 0 < ratio < math.inf]:
            mean = f"undefined, for a score is zero or not finite on {', '.join(undefined)}"
        else:
            mean = f"{geometric_mean(ratios.values()):.4f}"
        lines.append(f"Normalised {name}: {mean}")
    if title is None:
        lines.append(f"Before normalising: CRPS {rows[0][CRPS]:.4g}, MASE {rows[0][MASE]:.4g}")
        if not season:
            found = benchmark.tasks[0].season
            lines.append(
                f"The season of {found} was chosen before the test period"
                + ", so the baseline repeats the last value" * (found == 1)
                + ". --season sets another."
            )
    return "\n".join(lines)
