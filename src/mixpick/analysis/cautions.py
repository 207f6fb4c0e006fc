"""What a reader must know before trusting a study's comparisons."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mode
from typing import Any

from mixpick.analysis.results import Composition, ScoredRun
from mixpick.digests import digest
from mixpick.files import read_json
from mixpick.formatting import listed

SMALL_SCALE = (
    "This is a small-scale study. It shows what helps small, briefly trained models on its own "
    "tasks, which may not carry over to full size."
)
_MOST_PATHS = 10


def _by_model(runs: Sequence[ScoredRun]) -> dict[str, list[ScoredRun]]:
    grouped: dict[str, list[ScoredRun]] = {}
    for run in runs:
        grouped.setdefault(run.model, []).append(run)
    return grouped


def unequal_budgets(runs: Sequence[ScoredRun]) -> Iterator[str]:
    for model, own in _by_model(runs).items():
        budgets = {digest(run.budget): run.budget for run in own}
        usual = budgets[mode(digest(run.budget) for run in own)]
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


def uneven_training(runs: Sequence[ScoredRun], *, keyed: bool) -> Iterator[str]:
    """Differences that may be harmless, and so leave the verdicts standing.

    The keys of `keyed` runs vouch for their code, whichever release trained them.
    """
    for model, own in _by_model(runs).items():
        if not keyed and len(versions := {run.training.get("code") for run in own}) > 1:
            yield f"The runs of {model} were trained by {len(versions)} versions of the code."
        skipped = [
            f"{steps:,} on {run.corpus} (seed {run.seed})"
            for run in own
            if (steps := run.training["skipped_steps"])
        ]
        if skipped:
            yield f"{model} skipped steps that were not finite: {listed(skipped, 5)}."


def unverified_results(reasons: Mapping[str, str]) -> Iterator[str]:
    """`reasons` says, by path, why the records of release 0.1.0 could not vouch for a result."""
    for reason in dict.fromkeys(reasons.values()):
        paths = [path for path in reasons if reasons[path] == reason]
        rest = " study.json lists them all." * (len(paths) > _MOST_PATHS)
        yield (
            f"Taken over from release 0.1.0 but not verified: {listed(paths, _MOST_PATHS)}. "
            f"The reason: {reason.rstrip('.')}.{rest} To make them again, use --forcerun on "
            "their rule or file."
        )


def unexpected_shares(
    corpora: Mapping[str, Composition], configured: Mapping[str, Mapping[str, float]]
) -> Iterator[str]:
    for name, corpus in corpora.items():
        if name not in configured:  # A search chose its shares.
            continue
        wanted = Composition(configured[name], augmented=corpus.augmented).real_share
        # Rounding to whole windows moves each source by less than one.
        if abs(corpus.real_share - wanted) * sum(corpus.counts.values()) > len(corpus.counts):
            yield (
                f"The manifest of {name} holds {corpus.real_share:.1%} real windows, but the study "
                f"asks for {wanted:.1%}. Tables and figures use the manifest's share."
            )


def missing_season(benchmark: Mapping[str, Any], record: Path) -> Iterator[str]:
    """Release 0.1.0 gave days and weeks no season, whatever the pattern of a user's series."""
    if benchmark.get("origin") == "own" and not benchmark.get("season") and record.exists():
        own = read_json(record)["own"]
        if "season_from" not in own and own["task"]["freq"] in ("D", "W"):
            yield (
                "As in GIFT-Eval, seasonal naive has no season at this frequency, and repeats the "
                "last value. Run the study again to score it at the season that its data have."
            )
