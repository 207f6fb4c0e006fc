"""Every table that follows from a set of results."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mixpick.analysis.bootstrap import Bootstraps, load_bootstrap
from mixpick.analysis.comparisons import Comparisons, load_comparisons
from mixpick.analysis.results import Results, Unavailable
from mixpick.analysis.study_folder import load_results
from mixpick.files import PathLike
from mixpick.report.tables import (
    authors,
    bootstrap,
    findings,
    learned,
    leave_one_out,
    ranking,
    scores,
    setup,
)
from mixpick.report.tables.folder import save_tables
from mixpick.report.tables.table import Table


@dataclass(frozen=True)
class Tables:
    made: list[Table]
    omitted: dict[str, str]
    """Why each of the others cannot be made."""


def build_tables(results: Results, comparisons: Comparisons, bootstraps: Bootstraps) -> Tables:
    """The tables in reading order."""
    builders: dict[str, Callable[[], Iterable[Table]]] = {
        "The ranking": partial(ranking.ranking, results, comparisons),
        "The table of questions": partial(findings.questions, results, comparisons),
        "The table of references": partial(findings.references, results, comparisons),
        "The table of each generator's worth": partial(leave_one_out.worth, results, comparisons),
        "The tables of learned mixtures": partial(learned.tables, results, comparisons),
        "The table of verdicts": partial(ranking.verdicts, results, comparisons),
        "The table of both intervals": partial(
            bootstrap.intervals, results, comparisons, bootstraps
        ),
        "Table 1": partial(scores.generators, results.fixed, comparisons),
        "Table 2": partial(scores.mixture, results.fixed, comparisons),
        "Table 3": partial(bootstrap.mixture, results.fixed, bootstraps),
        "Table 4": partial(scores.blends, results.fixed),
        "Table 16": partial(setup.corpora, results),
        "Table 17": partial(setup.real_audit, results),
        "Table 18": partial(setup.real_strata, results),
        "Table 19": partial(setup.training, results),
        "Table 20": partial(bootstrap.generators, results.fixed, bootstraps),
        "Table 21": partial(bootstrap.blends, results.fixed, bootstraps),
        "Tables 22 and 23": partial(scores.domains, results.fixed),
    }
    if results.scale_note or comparisons.carry_over:
        builders["The table of what carries over"] = partial(findings.carry_over, comparisons)
    if comparisons.published:
        builders["The tables beside the authors'"] = partial(
            authors.beside_published, comparisons.published
        )
    tables = Tables([], {})
    for label, builder in builders.items():
        try:
            tables.made.extend(builder())
        except Unavailable as reason:
            tables.omitted[label] = str(reason)
    return tables


def write_tables(
    results: Results, comparisons: Comparisons, bootstraps: Bootstraps, out: PathLike
) -> Tables:
    tables = build_tables(results, comparisons, bootstraps)
    title = f"Tables of {results.name}" + (f", on {results.benchmark}" if results.benchmark else "")
    save_tables(title, tables.made, tables.omitted, results.cautions, Path(out))
    return tables


def write_study_tables(folder: PathLike, out: PathLike, benchmark: str | None = None) -> None:
    """Render the study's stored statistics."""
    write_tables(
        load_results(folder, benchmark),
        load_comparisons(folder, benchmark),
        load_bootstrap(folder, benchmark),
        out,
    )
