"""`mixpick tables`: the tables of a study's results folder, or of the authors'."""

from pathlib import Path

from mixpick.analysis.bootstrap import resample
from mixpick.analysis.comparisons import compare
from mixpick.analysis.published import read_published
from mixpick.analysis.release import BASELINE_FILE, find_release
from mixpick.analysis.settings import AnalysisSettings
from mixpick.analysis.study_folder import load_results
from mixpick.errors import MixpickError
from mixpick.formatting import plural
from mixpick.report.answers import answer
from mixpick.report.tables.build import write_tables


def tables_command(results: Path, out: Path, *, replicates: int | None) -> str:
    """Write the tables into `out`, and return a summary."""
    settings = AnalysisSettings.parse({} if replicates is None else {"replicates": replicates})
    if (results / "study.json").is_file():
        scored = load_results(results)
    elif find_release(results):
        scored = read_published(results)
    else:
        raise MixpickError(
            f"{results} is neither a study's results folder (it has no study.json) "
            f"nor the authors' (it has no tstr/{BASELINE_FILE})"
        )
    # Stored statistics may be absent, or older than the scores of a study that was interrupted.
    comparisons = compare(scored)
    tables = write_tables(scored, comparisons, resample(scored, settings.replicates), out)

    lines = [f"Note: {note}" for note in [*scored.cautions, scored.blend_note] if note]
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
