"""The paper's tables of scores: 1, 2, 4, 22 and 23."""

import re
from collections.abc import Iterator
from dataclasses import replace

from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.release import MODELS
from mixpick.analysis.results import BASELINE, METRICS, Kind, Results, Unavailable
from mixpick.formatting import plural
from mixpick.report.tables.table import (
    NOTHING,
    Cell,
    Row,
    Table,
    bold_lowest,
    count,
    number,
    over_seeds,
)

UNIT = f"Lower is better, and {BASELINE} scores 1."


def first_seed(results: Results) -> str:
    seeds = {results.runs_of(run.model, run.corpus)[0].seed for run in results.runs}
    return f"seed {seeds.pop()}" if len(seeds) == 1 else "the first seed of each corpus"


def blend_notes(results: Results) -> list[str]:
    return [results.blend_note] if results.blend_note else []


def _first_seed_cells(results: Results, model: str, corpus: str) -> list[Cell]:
    if not results.has(model, corpus):
        return [NOTHING] * len(METRICS)
    return [number(float(results.seed_scores(model, corpus, metric)[0])) for metric in METRICS]


def _first_seed_caption(results: Results) -> str:
    tasks = plural(len(results.tasks), "task")
    return f"Geometric means over {tasks}, on {first_seed(results)}. {UNIT}"


def generators(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    names = list(
        dict.fromkeys(
            name
            for model in results.models
            for name in sorted(
                results.trained(model, Kind.GENERATOR),
                key=lambda name: results.seed_scores(model, name, "CRPS")[0],
            )
        )
    )
    if not names:
        raise Unavailable("no corpus is a single generator")
    anchors = [name for name, corpus in results.corpora.items() if corpus.kind is Kind.REAL]
    rows: dict[str, list[Cell | str]] = {name: [name] for name in names + anchors}
    for model in results.models:
        second = comparisons.top_generators[model][1:]
        marked = bold_lowest([_first_seed_cells(results, model, name) for name in names])
        for name, cells in zip(names, marked, strict=True):
            rows[name] += [replace(cell, underline=name in second) for cell in cells]
        for name in anchors:
            rows[name] += _first_seed_cells(results, model, name)
    yield Table(
        "table01_generators",
        "Table 1. Single generators",
        f"{_first_seed_caption(results)} Bold is the best generator for a model and metric. "
        "Underlined is each model's second-best generator, by its mean rank on the two metrics.",
        ["Corpus", *((model, metric) for model in results.models for metric in METRICS)],
        list(rows.values()),
    )


def mixture(results: Results, comparisons: Comparisons) -> Iterator[Table]:
    rows: list[Row] = []
    for model in results.models:
        singles, mixtures = comparisons.top_generators[model], results.trained(model, Kind.MIXTURE)
        if singles and mixtures:
            rows += [
                [model, name, *_first_seed_cells(results, model, name)]
                for name in singles + mixtures
            ]
    if not rows:
        raise Unavailable("it needs a single generator and a mixture of generators")
    yield Table(
        "table02_mixture",
        "Table 2. The mixture and the best single generators",
        _first_seed_caption(results),
        ["Model", "Corpus", *METRICS],
        rows,
        grouped=True,
    )


def blends(results: Results) -> Iterator[Table]:
    rows: list[Row] = []
    for model in results.models:
        names = results.sweep(model)
        scores = [
            [over_seeds(results.seed_scores(model, name, metric), 3) for metric in METRICS]
            for name in names
        ]
        for name, cells in zip(names, bold_lowest(scores), strict=True):
            share = number(results.corpora[name].real_share, ".1%")
            rows.append([model, name, share, count(len(results.runs_of(model, name))), *cells])
    if not rows:
        raise Unavailable("no corpus is real, a blend or a mixture")
    origin = "that of the released configurations" if results.blend_note else "counted in windows"
    yield Table(
        "table04_blends",
        "Table 4. Blends of real and synthetic data",
        f"Geometric means over {plural(len(results.tasks), 'task')}, as mean ± standard deviation "
        f"over seeds. {UNIT} Bold is each model's lowest mean. The real share is {origin}.",
        ["Model", "Corpus", "Real share", "Seeds", *METRICS],
        rows,
        blend_notes(results),
        grouped=True,
    )


def domains(results: Results) -> Iterator[Table]:
    columns = [(term, metric) for term in results.terms for metric in METRICS]
    # The paper's two models come first, so that they keep its numbers.
    models = sorted(results.models, key=lambda model: model not in MODELS)
    for place, model in enumerate(models, start=22):
        names = results.sweep(model) or results.trained(model)
        rows: list[Row] = []
        for domain in sorted(set(results.tasks["domain"])):
            masks = {term: results.tasks_in(domain, term) for term in results.terms}
            scores = [
                [
                    over_seeds(results.seed_scores(model, name, metric, masks[term]), 2)
                    if masks[term].any()
                    else NOTHING
                    for term, metric in columns
                ]
                for name in names
            ]
            marked = zip(names, bold_lowest(scores), strict=True)
            rows += [[domain, name, *cells] for name, cells in marked]
        yield Table(
            f"table{place}_domains_{re.sub('[^a-z0-9]+', '_', model.lower())}",
            f"Table {place}. Domains and horizons for {model}",
            "Geometric means over the tasks of a domain and horizon, as mean ± standard deviation "
            f"over seeds. {UNIT} Bold is the lowest mean of a domain, horizon and metric.",
            ["Domain", "Corpus", *((term.capitalize(), metric) for term, metric in columns)],
            rows,
            blend_notes(results),
            grouped=True,
        )
