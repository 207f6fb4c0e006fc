"""One model beside its references, as `mixpick evaluate` prints it."""

from collections.abc import Mapping
from pathlib import Path

from mixpick.analysis.references import standing
from mixpick.analysis.results import BASELINE, METRICS, Composition, Results, ScoredRun
from mixpick.analysis.score_files import Baseline
from mixpick.benchmark.registry import UNIT
from mixpick.files import read_json
from mixpick.formatting import percent
from mixpick.report.headline import against_references, with_interval

Files = tuple[Path, Path]
"""A model's results and their details."""


def ranked_with_references(
    model: str, own: Files, unit: Files, references: Mapping[str, Files]
) -> list[str]:
    baseline = Baseline(unit[0])

    def scored(name: str, files: Files) -> ScoredRun:
        return ScoredRun(name, "", 0, baseline.normalise(files[0]), evaluation=read_json(files[1]))

    results = Results(
        model,
        baseline.tasks,
        {"": Composition({})},
        [scored(model, own)],
        baseline=read_json(unit[1]),
        references={name: scored(name, files) for name, files in references.items()},
    )
    found = standing(results, {model: ""})
    rows = [([results.score(model, "", metric) for metric in METRICS], model, "")]
    for name, gap in found.gaps[model].items():
        scores = [results.reference_score(name, metric) for metric in METRICS]
        if (model, name) != (UNIT, BASELINE):
            rows.append((scores, name, percent(gap.change) + with_interval(gap)))
    width = max(len(name) for _, name, _ in rows)
    headline = against_references(found, model)
    is_itself = model == UNIT and BASELINE in {each.b for each in found.against_best.values()}
    return [
        f"\n{'':{width}}    CRPS    MASE  CRPS against the model's",
        *(f"{x:{width}} {a:7.3f} {b:7.3f}  {gap}".rstrip() for (a, b), x, gap in sorted(rows)),
        *([] if is_itself else [f"\n{headline.title}", *headline.sentences]),
    ]
