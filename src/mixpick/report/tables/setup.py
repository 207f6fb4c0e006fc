"""The paper's tables of what was trained on, and how: 16 to 19."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mixpick.analysis.results import Composition, Results, Unavailable
from mixpick.formatting import listed
from mixpick.layout import Layout
from mixpick.report.tables.table import Cell, Row, Table, count, number

_NOT_RELEASED = "it describes training, and per-task results hold no record of that"
_SHOWN_ELSEWHERE = ("benchmark", "training.steps", "training.batch")
_MOST_NAMES = 20
_LABELS = {
    "parameters": "Parameters",
    "steps": "Training steps",
    "batch": "Examples in a step",
    "windows_seen": "Examples seen",
    "corpus_windows": "Windows in a corpus",
    "window_length": "Window length",
    "precision": "Precision",
}


def corpora(results: Results) -> Iterator[Table]:
    if not all(corpus.counts for corpus in results.corpora.values()):
        raise Unavailable(_NOT_RELEASED)
    rows: list[Row] = []
    for name, corpus in results.corpora.items():
        real = round(corpus.real_share * sum(corpus.counts.values()))
        counts = count(real), count(sum(corpus.counts.values()) - real)
        rows.append([name, *counts, number(corpus.real_share, ".1%"), _synthetic_part(corpus)])
    yield Table(
        "table16_corpora",
        "Table 16. Training corpora",
        "Windows as counted in each corpus's manifest.",
        ["Corpus", "Real windows", "Synthetic windows", "Real share", "Synthetic source"],
        rows,
    )


def _synthetic_part(corpus: Composition) -> str:
    counts = {name: corpus.counts[name] for name in corpus.generators}
    if len(counts) < 2:
        return "".join(counts) or "–"
    if max(counts.values()) - min(counts.values()) <= 1:
        return "equal parts of " + (listed(counts) if len(counts) < 4 else f"{len(counts)} sources")
    largest = sorted(counts, key=lambda name: -counts[name])
    return listed((f"{name} {counts[name] / sum(counts.values()):.0%}" for name in largest), 4)


def _sampled(results: Results) -> list[Mapping[str, Any]]:
    if results.audit is None:
        uses_real = any(corpus.real_share for corpus in results.corpora.values())
        raise Unavailable(_NOT_RELEASED if uses_real else "no corpus holds real data")
    return [dataset for dataset in results.audit["datasets"] if dataset["windows"]]


def _counted(results: Results) -> str:
    if len(results.lengths_in_use) == 1:
        return "Counted from the windows that were written."
    models = [x for x in results.models if results.lengths.get(x) == results.audit_length]
    return f"Counted from the windows that were written at the window length of {listed(models)}."


def real_audit(results: Results) -> Iterator[Table]:
    datasets = _sampled(results)
    windows, backfilled, short = (
        sum(dataset[key] for dataset in datasets) for key in ("windows", "backfilled", "short")
    )
    simulated = sum(each["windows"] for each in datasets if each["simulated"])
    quantities = {
        "Sampled windows": windows,
        "Data sets that contribute": len(datasets),
        "Frequency–domain strata": len({(each["freq"], each["domain"]) for each in datasets}),
        "Backfilled windows": backfilled,
        "Windows of full length": windows - short,
        "Windows that are shorter after trimming": short,
        "Windows of simulated data": simulated,
    }
    rows: list[Row] = [[quantity, count(value)] for quantity, value in quantities.items()]
    rows.append(["Share of simulated data", number(simulated / windows, ".1%")])
    audit = results.audit or {}
    yield Table(
        "table17_real_audit",
        "Table 17. Sampling of the real reference",
        _counted(results)
        + " Windows overlap, because the series are too few without." * audit["overlapping"],
        ["Quantity", "Value"],
        rows,
        list(_sampling_notes(audit, datasets, results.audit_length)),
    )


def _sampling_notes(
    audit: Mapping[str, Any], datasets: list[Mapping[str, Any]], length: int | None
) -> Iterator[str]:
    record = (Layout(Path()).real(length) / "audit.json").as_posix()
    yield from audit.get("notes", ())
    in_part = [
        f"{each['name']} ({each['files_read']:,} of {each['files_total']:,})"
        for each in datasets
        if each["files_read"] < each["files_total"]
    ]
    for heading, names in (
        ("Sampled from only some of their files", in_part),
        ("Left out of the pool", audit["left_out"]),
        ("Too short for a window", audit["too_short"]),
    ):
        if names:
            rest = f" {record} lists them all." * (len(names) > _MOST_NAMES)
            yield f"{heading}: {listed(names, _MOST_NAMES)}.{rest}"


def real_strata(results: Results) -> Iterator[Table]:
    strata = defaultdict(list)
    for dataset in _sampled(results):
        strata[dataset["freq"], dataset["domain"]].append(dataset["windows"])
    everything = [windows for stratum in strata.values() for windows in stratum]
    ordered = sorted(strata.items(), key=lambda item: (-sum(item[1]), item[0]))
    rows: list[Row] = []
    for labels, windows in [*ordered, (("Total", ""), everything)]:
        share = sum(windows) / sum(everything)
        shown = Cell("<0.1%", {"": share}) if share < 0.0005 else number(share, ".1%")
        rows.append([*labels, count(len(windows)), count(sum(windows)), shown])
    yield Table(
        "table18_real_strata",
        "Table 18. The real reference by frequency and domain",
        _counted(results),
        ["Frequency", "Domain", "Data sets", "Windows", "Share"],
        rows,
    )


def training(results: Results) -> Iterator[Table]:
    if not all(run.budget for run in results.runs):
        raise Unavailable(_NOT_RELEASED)
    values: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for run in results.runs:
        for key, value in run.budget.items():
            if key not in _SHOWN_ELSEWHERE:
                values[key][run.model][_setting(value)] = None
    # Keys that only one model has join their own group, such as `network`.
    groups = list(dict.fromkeys(key.split(".")[0] for key in values))
    rows: list[Row] = [
        [_LABELS.get(key, key), *(" or ".join(values[key][m]) or "–" for m in results.models)]
        for key in sorted(values, key=lambda key: groups.index(key.split(".")[0]))
    ]
    seeds = [sorted({run.seed for run in results.runs if run.model == m}) for m in results.models]
    yield Table(
        "table19_training",
        "Table 19. Training and forecast settings",
        "As recorded by the runs themselves. Every model starts from random weights.",
        ["Setting", *results.models],
        [*rows, ["Seeds", *(", ".join(map(str, own)) for own in seeds)]],
    )


def _setting(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_setting, value))
    return f"{value:,}" if type(value) is int else str(value)
