"""A folder of tables, with the index by which the next writer finds them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mixpick.errors import MixpickError
from mixpick.files import read_json, require_format, write_json, write_text
from mixpick.report.tables.formats import (
    latex_document,
    markdown_text,
    to_csv,
    to_latex,
    to_markdown,
)
from mixpick.report.tables.table import Table

FORMAT_VERSION = 1
_FORMATS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}
# Release 0.1.0 wrote these, and no index.
_UNINDEXED = re.compile(
    r"ranking|verdicts|intervals|leave_one_out|learned(_weights)?|beside_published(_tasks)?"
    r"|table(01_generators|02_mixture|03_mixture_bootstrap|04_blends|16_corpora|17_real_audit"
    r"|18_real_strata|19_training|20_generator_bootstrap|21_blend_bootstrap|\d\d_domains_\w+)"
)


def save_tables(
    title: str,
    tables: Sequence[Table],
    omitted: Mapping[str, str],
    cautions: Sequence[str],
    folder: Path,
) -> None:
    """Write each table in three formats, all of them as `all.md`, and `all.tex` to compile."""
    # A table that these results do not give must not stay behind, and pass for one of theirs.
    earlier = {f"{name}.{suffix}" for name in _earlier(folder) for suffix in _FORMATS}
    for path in list(folder.glob("*")):
        if path.name in earlier:
            path.unlink()
    # First, so that it lists whatever an interruption leaves.
    names = [table.name for table in tables]
    write_json(folder / "index.json", {"format": FORMAT_VERSION, "tables": names})
    for table in tables:
        # A table that is pasted elsewhere must take the cautions with it.
        alone = replace(table, notes=[*cautions, *table.notes])
        for suffix, render in _FORMATS.items():
            write_text(folder / f"{table.name}.{suffix}", render(alone))
    write_text(folder / "all.tex", latex_document(tables))
    left_out = [f"{label} is left out: {reason}." for label, reason in omitted.items()]
    paragraphs = [
        f"# {markdown_text(title)}\n",
        *(f"{markdown_text(text)}\n" for text in [*cautions, *left_out]),
        *map(to_markdown, tables),
    ]
    write_text(folder / "all.md", "\n".join(paragraphs))


def _earlier(folder: Path) -> list[str]:
    if (path := folder / "index.json").exists():
        index = read_json(path)
        if not isinstance(index, dict) or not {"format", "tables"} <= index.keys():
            raise MixpickError(f"the tables would overwrite {path}: name another --out")
        require_format(path, index, FORMAT_VERSION)
        return index["tables"]
    if (folder / "all.tex").is_file():
        return [path.stem for path in folder.glob("*.tex") if _UNINDEXED.fullmatch(path.stem)]
    return []
