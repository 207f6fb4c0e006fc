"""Every table that follows from a set of results, and the folder that holds them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mixpick.analysis.results import Results, Unavailable
from mixpick.files import PathLike, write_text
from mixpick.report.tables import authors, learned, leave_one_out, ranking, scores, setup
from mixpick.report.tables.comparisons import PaperComparisons
from mixpick.report.tables.formats import (
    latex_document,
    markdown_text,
    to_csv,
    to_latex,
    to_markdown,
)
from mixpick.report.tables.table import Table

_FORMATS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}


@dataclass(frozen=True)
class Tables:
    made: list[Table]
    omitted: dict[str, str]
    """Why each of the others cannot be made."""


def build_tables(results: Results, replicates: int, published: Results | None = None) -> Tables:
    """The tables in reading order. With `published`, also those that compare the two."""
    compared = PaperComparisons(results, replicates)
    builders: dict[str, Callable[[], Iterable[Table]]] = {
        "The ranking": partial(ranking.ranking, results),
        "The table of each generator's worth": partial(leave_one_out.worth, results),
        "The tables of learned mixtures": partial(learned.tables, results),
        "The table of verdicts": partial(ranking.verdicts, results),
        "The table of both intervals": compared.intervals,
        "Table 1": partial(scores.generators, results.fixed),
        "Table 2": partial(scores.mixture, results.fixed),
        "Table 3": compared.mixture,
        "Table 4": partial(scores.blends, results.fixed),
        "Table 16": partial(setup.corpora, results),
        "Table 17": partial(setup.real_audit, results),
        "Table 18": partial(setup.real_strata, results),
        "Table 19": partial(setup.training, results),
        "Table 20": compared.generators,
        "Table 21": compared.blends,
        "Tables 22 and 23": partial(scores.domains, results.fixed),
    }
    if published:
        builders["The tables beside the authors'"] = partial(
            authors.beside_published, results.fixed, published
        )
    tables = Tables([], {})
    for label, builder in builders.items():
        try:
            tables.made.extend(builder())
        except Unavailable as reason:
            tables.omitted[label] = str(reason)
    return tables


def write_tables(
    results: Results, out: PathLike, replicates: int, published: Results | None = None
) -> Tables:
    """Write each table in three formats, all of them as `all.md`, and `all.tex` to compile."""
    tables = build_tables(results, replicates, published)
    folder = Path(out)
    _remove_earlier(folder)
    for table in tables.made:
        # A table that is pasted elsewhere must take the cautions with it.
        alone = replace(table, notes=[*results.cautions, *table.notes])
        for suffix, render in _FORMATS.items():
            write_text(folder / f"{table.name}.{suffix}", render(alone))
    write_text(folder / "all.tex", latex_document(tables.made))
    omitted = [f"{label} is left out: {reason}." for label, reason in tables.omitted.items()]
    paragraphs = [
        f"# Tables of {markdown_text(results.name)}\n",
        *(f"{markdown_text(text)}\n" for text in [*results.cautions, *omitted]),
        *map(to_markdown, tables.made),
    ]
    write_text(folder / "all.md", "\n".join(paragraphs))
    return tables


def _remove_earlier(folder: Path) -> None:
    """A table that these results do not give must not stay behind, and pass for one of theirs."""
    if (index := folder / "all.tex").is_file():
        for name in re.findall(rb"\\thetable}{[^}]*}\\input{(\w+)}", index.read_bytes()):
            for suffix in _FORMATS:
                (folder / f"{name.decode()}.{suffix}").unlink(missing_ok=True)
