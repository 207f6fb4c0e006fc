"""`mixpick tables`: the tables of studies' results folders, or of the authors'."""

from collections.abc import Sequence
from pathlib import Path

from mixpick.analysis.bootstrap import resample
from mixpick.analysis.comparisons import compare
from mixpick.analysis.joining import join
from mixpick.analysis.published import read_published
from mixpick.analysis.release import BASELINE_FILE, find_release
from mixpick.analysis.results import Results
from mixpick.analysis.settings import AnalysisSettings
from mixpick.analysis.study_folder import load_results
from mixpick.errors import MixpickError
from mixpick.formatting import plural
from mixpick.report.answers import answer
from mixpick.report.headline import against_references, of_question
from mixpick.report.tables.build import write_tables


def tables_command(results: Path | Sequence[Path], out: Path, *, replicates: int | None) -> str:
    """Write the tables of one study, or of several together, into `out`. Return a summary."""
    settings = AnalysisSettings.parse({} if replicates is None else {"replicates": replicates})
    studies = [_read(folder) for folder in ([results] if isinstance(results, Path) else results)]
    if len(studies) > 1 and not all(study.kinds for study in studies):
        raise MixpickError("the authors' results join no study: see `analysis.beside_published`")
    scored = join(studies) if len(studies) > 1 else studies[0]
    # Stored statistics may be absent, or older than the scores of a study that was interrupted.
    comparisons = compare(scored)
    tables = write_tables(scored, comparisons, resample(scored, settings.replicates), out)

    lines = [f"Note: {note}" for note in [*scored.cautions, scored.blend_note] if note]
    for each in (
        *map(of_question, comparisons.questions),
        against_references(comparisons.standing),
    ):
        lines += ["", each.title, *(f"  {sentence}" for sentence in each.sentences)]
    for model in scored.models:
        found = answer(scored, comparisons, model)
        lines += ["", f"{model}: {found.best}. {found.standing}."]
        lines += [f"  {heading}: {text}" for heading, text in found.findings.items()]
    lines += ["", *(f"{label} is left out: {why}." for label, why in tables.omitted.items())]
    lines.append(
        f"Wrote {plural(len(tables.made), 'table')} from {plural(len(scored.runs), 'run')} to "
        f"{out} as CSV, Markdown and LaTeX. Read them in {out / 'all.md'}."
    )
    return "\n".join(lines).strip()


def _read(folder: Path) -> Results:
    if (folder / "study.json").is_file():
        return load_results(folder)
    if find_release(folder):
        return read_published(folder)
    raise MixpickError(
        f"{folder} is neither a study's results folder (it has no study.json) "
        f"nor the authors' (it has no tstr/{BASELINE_FILE})"
    )
