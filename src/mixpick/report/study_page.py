"""A study's report."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from mixpick.analysis.cautions import SMALL_SCALE
from mixpick.analysis.results import Results
from mixpick.digests import digest
from mixpick.files import PathLike
from mixpick.formatting import listed, plural
from mixpick.report.answers import answer
from mixpick.report.page import write_page
from mixpick.report.tables.build import Tables
from mixpick.report.tables.ranking import method_note


def write_report(results: Results, tables: Tables, figures: PathLike, out: PathLike) -> None:
    """`figures` is the folder that `write_figures` filled."""
    write_page(
        Path(__file__).with_name("report.html.jinja"),
        figures,
        out,
        results=results,
        scope=_scope(results),
        cautions=[caution for caution in results.cautions if caution != SMALL_SCALE],
        small_scale=SMALL_SCALE.split(". ", maxsplit=1) if results.small_scale else None,
        answers=[answer(results, model) for model in results.models],
        method=method_note(results),
        tables=tables.made,
        omitted_tables=tables.omitted,
        provenance=_provenance(results),
        settings=json.dumps(results.settings, indent=2, ensure_ascii=False),
    )


def _scope(results: Results) -> str:
    corpora = "1 corpus" if len(results.corpora) == 1 else f"{len(results.corpora)} corpora"
    # A user's real source may be the past of the very series that are scored.
    own_source = results.settings.get("real", {}).get("origin") == "own"
    scored = "scored" if own_source else "scored zero-shot"
    return (
        f"{plural(len(results.runs), 'run')} of {plural(len(results.models), 'model')} on "
        f"{corpora}, {scored} on {plural(len(results.tasks), 'task')} from "
        f"{plural(results.tasks['dataset'].nunique(), 'data set')}."
    )


def _provenance(results: Results) -> dict[str, str]:
    trainings = [run.training for run in results.runs]
    audit = results.audit or {}
    libraries = (f"{name} {v}" for record in trainings for name, v in record["versions"].items())
    facts = {
        "Study": f"{results.name}, with settings {digest(results.settings)}",
        "Benchmark": _distinct(run.evaluation["benchmark"] for run in results.runs),
        "Real data": " at ".join(filter(None, map(audit.get, ("origin", "commit")))) or "none",
        "Trained on": _distinct(f"{each['hardware']} ({each['device']})" for each in trainings),
        "Training time": _duration(sum(record["seconds"] for record in trainings)),
        "Evaluation time": _duration(sum(run.evaluation["seconds"] for run in results.runs)),
        "Trained with": _distinct(libraries),
        "Analysed with": _distinct(f"{x} {version(x)}" for x in ("mixpick", "numpy", "scipy")),
    }
    return {label: text for label, text in facts.items() if text}


def _distinct(values: Iterable[object]) -> str:
    return listed(dict.fromkeys(map(str, values)))


def _duration(seconds: float) -> str:
    hours = seconds / 3600
    return f"{hours:,.1f} hours in all" if hours >= 2 else f"{seconds / 60:.1f} minutes in all"
