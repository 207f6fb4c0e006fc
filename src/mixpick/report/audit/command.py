"""`mixpick audit`: a file of series against the generators, itself and a benchmark."""

import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mixpick.analysis.audit.covered import cover
from mixpick.analysis.audit.repeats import duplicates, overlap, read_reference
from mixpick.analysis.coverage import LONGEST_WINDOW
from mixpick.errors import MixpickError
from mixpick.files import write_text
from mixpick.formatting import no_formula, plural
from mixpick.report.audit import figures
from mixpick.report.audit.findings import CAUTION, Findings
from mixpick.report.figures.folder import save_figures
from mixpick.report.page import write_page
from mixpick.report.tables.formats import to_csv
from mixpick.series.reading import read_series
from mixpick.series.settings import ReadingOptions

_FILES = ("audit.html", "coverage.csv", "series.csv", "duplicates.csv", "overlap.csv")
_FIGURES = ("coverage", "uncovered")


def audit_command(
    data: Path,
    out: Path,
    *,
    benchmark: Path | None = None,
    length: int = LONGEST_WINDOW,
    reading: Mapping[str, Any] | None = None,
    benchmark_reading: Mapping[str, Any] | None = None,
) -> str:
    """Write the page and the CSV files into `out`, and return a summary to print."""
    if benchmark_reading and not (benchmark and benchmark.is_file()):
        raise MixpickError("--benchmark-reading needs a --benchmark that is a file")
    options = ReadingOptions.parse(reading or {})
    benchmark_options = ReadingOptions.parse(benchmark_reading or {})
    earlier = _earlier_audit(out, [data, benchmark] if benchmark else [data])
    own = read_series(data, options)
    reference = read_reference(benchmark, benchmark_options) if benchmark else None
    out.mkdir(parents=True, exist_ok=True)
    findings = Findings(
        cover(own.series, length),
        duplicates(own.series),
        overlap(own.series, reference) if reference else None,
        benchmark.resolve().name if benchmark else "",
    )
    windows = plural(int(findings.covered.series["Windows"].sum()), "window")
    scope = (
        f"Coverage is judged on {windows} of up to {length:,} points, and repeats on all points."
    )
    if reference:
        scope += f" The benchmark has {len(reference.names):,} series."
    for path in earlier:
        path.unlink()
    _write(findings, data.name, f"{own.summary()}. {scope}", out)
    lines = (f"  {heading}: {text}" for heading, text in findings.sentences().items())
    return "\n".join([f"{data.name}: {scope}", *lines, CAUTION, f"Read {out / 'audit.html'}."])


def _earlier_audit(out: Path, inputs: list[Path]) -> list[Path]:
    """The files that this audit replaces. None of them may be the user's own."""
    pictures = (f"figures/{name}.{kind}" for name in _FIGURES for kind in ("png", "pdf"))
    names = (*_FILES, *pictures, "figures/index.json")
    present = [out / name for name in names if (out / name).exists()]
    for path in present:
        if not (out / "audit.html").exists() or any(map(path.samefile, inputs)):
            raise MixpickError(f"the audit would overwrite {path}: name another --out")
    # The page stays, to mark the folder as an audit's if this one is interrupted.
    return present[1:]


def _write(findings: Findings, name: str, scope: str, out: Path) -> None:
    covered, builders = findings.covered, {}
    if len(covered.judged):
        builders["coverage"] = partial(figures.coverage, covered)
    if covered.farthest:
        builders["uncovered"] = partial(figures.uncovered, covered)
    with warnings.catch_warnings():
        # A name in a script that the figures' font lacks is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        save_figures(builders, out / "figures")
    write_page(
        Path(__file__).with_name("audit.html.jinja"),
        out / "figures",
        out / "audit.html",
        name=name,
        scope=scope,
        sentences=findings.sentences(),
        caution=CAUTION,
        tables=list(findings.tables()),
    )
    if len(covered.judged):
        write_text(out / "coverage.csv", to_csv(findings.generators()))
    for stem, frame in (
        ("series", covered.series),
        ("duplicates", findings.duplicates),
        ("overlap", findings.overlap),
    ):
        if frame is not None:
            names = {
                key: frame[key].map(no_formula) for key in ("Series", "Repeats") if key in frame
            }
            text = frame.assign(**names).to_csv(index=False, lineterminator="\n")
            write_text(out / f"{stem}.csv", text)
