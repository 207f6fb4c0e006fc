"""A study's report."""

import json
from collections.abc import Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from mixpick.analysis.bootstrap import load_bootstrap
from mixpick.analysis.comparisons import load_comparisons
from mixpick.analysis.results import Provenance, Results
from mixpick.analysis.study_folder import load_results
from mixpick.digests import digest
from mixpick.files import PathLike
from mixpick.formatting import listed, plural
from mixpick.layout import Layout
from mixpick.report.answers import Answer, answer, checkpoint
from mixpick.report.headline import Headline, against_references, of_question
from mixpick.report.page import write_page
from mixpick.report.tables.build import build_tables
from mixpick.report.tables.ranking import method_note


class _Further(NamedTuple):
    """What the main report says of a further benchmark."""

    name: str
    link: str
    tasks: str
    headline: Headline
    answers: list[Answer]
    cautions: list[str]


def write_report(folder: PathLike, out: PathLike, benchmark: str | None = None) -> None:
    """Render the study's stored statistics and its figures."""
    results, comparisons = load_results(folder, benchmark), load_comparisons(folder, benchmark)
    tables = build_tables(results, comparisons, load_bootstrap(folder, benchmark))
    write_page(
        Path(__file__).with_name("report.html.jinja"),
        Layout(Path(folder)).scored(benchmark) / "figures",
        out,
        results=results,
        scope=_scope(results),
        cautions=[caution for caution in results.cautions if caution != results.scale_note],
        small_scale=results.scale_note and results.scale_note.split(". ", maxsplit=1),
        questions=[of_question(each) for each in comparisons.questions],
        headline=against_references(comparisons.standing),
        checkpoint=partial(checkpoint, results),
        winner=comparisons.standing,
        answers=[answer(results, comparisons, model) for model in results.models],
        further=[] if benchmark else [_further(folder, x, results) for x in results.benchmarks],
        method=method_note(results),
        tables=tables.made,
        omitted_tables=tables.omitted,
        provenance=_provenance(results),
        settings=json.dumps(results.settings, indent=2, ensure_ascii=False),
    )


def _further(folder: PathLike, benchmark: str, main: Results) -> _Further:
    results, comparisons = load_results(folder, benchmark), load_comparisons(folder, benchmark)
    return _Further(
        name=benchmark,
        link=quote((Layout(Path()).scored(benchmark) / "report.html").as_posix()),
        tasks=_tasks(results),
        headline=against_references(comparisons.standing),
        answers=[answer(results, comparisons, model) for model in results.models],
        cautions=[
            caution
            for caution in results.cautions
            if caution not in (*main.cautions, results.scale_note)
        ],
    )


def _scope(results: Results) -> str:
    corpora = "1 corpus" if len(results.corpora) == 1 else f"{len(results.corpora)} corpora"
    # A user's real source may be the past of the very series that are scored.
    own_source = results.settings.get("real", {}).get("origin") == "own"
    scored = "scored" if own_source else "scored zero-shot"
    return (
        f"{plural(len(results.runs), 'run')} of {plural(len(results.models), 'model')} on "
        f"{corpora}, {scored} on {_tasks(results)}."
    )


def _tasks(results: Results) -> str:
    datasets = results.tasks["dataset"].nunique()
    return f"{plural(len(results.tasks), 'task')} from {plural(datasets, 'data set')}"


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
        **(_edits(results.provenance) if results.provenance else {}),
    }
    return {label: text for label, text in facts.items() if text}


def _edits(provenance: Provenance) -> dict[str, str]:
    edited = " ".join(
        f"{component} was edited."
        if set(modules) <= {component}
        else f"{component} differs from the release, by edits to {listed(modules, len(modules))}."
        for component, modules in provenance.edited.items()
    )
    harmless = listed(provenance.harmless, len(provenance.harmless))
    if not edited and not harmless:
        return {"Edited code": "None: every component is as released."}
    return {
        "Edited code": edited and f"{edited} What edited code makes has a key of its own.",
        "Harmless edits": harmless
        and f"Edits to {harmless} were declared harmless, so results from before and after them "
        "count as the same. mixpick has not checked that.",
    }


def _distinct(values: Iterable[object]) -> str:
    return listed(dict.fromkeys(map(str, values)))


def _duration(seconds: float) -> str:
    hours = seconds / 3600
    return f"{hours:,.1f} hours in all" if hours >= 2 else f"{seconds / 60:.1f} minutes in all"
