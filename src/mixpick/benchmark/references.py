"""What a benchmark's references may be, and the names under which their scores are kept."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from mixpick.benchmark.leaderboard import CRPS, MASE, METRICS, TASK, read_results
from mixpick.benchmark.registry import UNIT
from mixpick.benchmark.tasks import Task
from mixpick.errors import MixpickError
from mixpick.formatting import listed, plural
from mixpick.models.registry import locate

FOR_OWN_DATA = "seasonal-quantiles"
_GENERIC_NAMES = ("model", "all_results")


def is_scores(reference: str) -> bool:
    """Whether it is a leaderboard's file, and not a model."""
    return reference.lower().endswith(".csv")


def by_name(references: Iterable[str]) -> dict[str, str]:
    """Each under the last part of its name that tells something.

    >>> list(by_name(["auto-ets", "amazon/chronos-2", "mine:last_week", "FLAIR/all_results.csv"]))
    ['auto-ets', 'chronos-2', 'last_week', 'FLAIR']
    """
    named: dict[str, str] = {}
    for reference in dict.fromkeys(references):
        parts = re.split("[/:]", reference[:-4] if is_scores(reference) else reference)
        last = next((x for x in reversed(parts) if x.strip(".") not in ("", *_GENERIC_NAMES)), "")
        if re.fullmatch(r"seed\d+", last):  # A run of a study.
            last = "-".join(parts[: parts.index(last) + 1][-3:])
        name = re.sub("[^A-Za-z0-9_.-]+", "-", last).strip("-_.")[:60] or "reference"
        named[f"{name}-{len(named) + 1}" if name in named else name] = reference
    return named


def as_mapping(given: Any) -> Any:
    """A study's `references`, which may be one name or a list."""
    names = [given] if isinstance(given, str) else given or []
    is_list = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    return by_name(names) if is_list else given


def with_defaults(references: Mapping[str, str | None], is_own: bool) -> dict[str, str]:
    """Those to score. Seasonal naive is always scored, as the unit."""
    defaults = (
        {FOR_OWN_DATA: FOR_OWN_DATA} if is_own and FOR_OWN_DATA not in references.values() else {}
    )
    return {name: x for name, x in {**defaults, **references}.items() if x and x != UNIT}


def require_usable(reference: str, origin: str, tasks: Sequence[Task]) -> None:
    if is_scores(reference):
        leaderboard_rows(reference, origin, tasks)
    else:
        locate(reference)


def leaderboard_rows(path: str, origin: str, tasks: Sequence[Task]) -> list[dict[str, Any]]:
    """The file's rows for these tasks, as `evaluate` returns them."""
    if origin != "gift-eval":
        raise MixpickError(
            f"{path} can be a reference on GIFT-Eval only: a file of scores does not show which "
            "windows of other data it is from. Name the model instead"
        )
    rows = read_results(Path(path).expanduser())
    usable = rows[(rows[[CRPS, MASE]] > 0).all(axis=1) & (rows[[CRPS, MASE]] < 1e308).all(axis=1)]
    if missing := [task.key for task in tasks if task.key not in usable.index]:
        raise MixpickError(
            f"{path} has no positive CRPS and MASE for {plural(len(missing), 'task')}: "
            f"{listed(missing, 5)}"
        )
    blank = dict.fromkeys(("model", *METRICS, "num_variates"), "")
    found = cast(dict[str, dict[str, Any]], rows.to_dict("index"))
    return [blank | {TASK: task.key} | found[task.key] for task in tasks]
