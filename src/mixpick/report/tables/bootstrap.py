"""The paper's bootstrap tables (3, 20 and 21), and the same pairs with sounder intervals."""

from collections.abc import Iterator

from mixpick.analysis.bootstrap import Bootstraps, Resampled
from mixpick.analysis.comparisons import Comparisons
from mixpick.analysis.results import Kind, Results, Unavailable
from mixpick.report.tables.ranking import VERDICT_COLUMNS, method_note, verdict_cells
from mixpick.report.tables.scores import blend_notes, first_seed
from mixpick.report.tables.table import NOTHING, Cell, Table, bounds, change, count, number

_SIGN = "Below zero, the first corpus has the lower error."


def mixture(results: Results, bootstraps: Bootstraps) -> Iterator[Table]:
    corpora = results.corpora
    lines = [line for line in bootstraps.generators if corpora[line.b].kind is Kind.MIXTURE]
    if not lines:
        raise Unavailable("it needs a single generator and a mixture of generators")
    yield Table(
        "table03_mixture_bootstrap",
        "Table 3. The best single generator against the mixture",
        _caption(bootstraps, first_seed(results)),
        ["Model", "Comparison", "Metric", "Rel. Δ", "95% CI", "Win rate"],
        [[*_labels(x), *_estimate(x), number(x.bootstrap.win_rate, ".2f")] for x in lines],
        grouped=True,
    )


def generators(results: Results, bootstraps: Bootstraps) -> Iterator[Table]:
    if not bootstraps.generators:
        raise Unavailable("it needs a single generator and a corpus to compare it with")
    yield _full_table(
        "table20_generator_bootstrap",
        "Table 20. The best single generator against its rivals",
        _caption(bootstraps, first_seed(results)),
        bootstraps.generators,
        [],
    )


def blends(results: Results, bootstraps: Bootstraps) -> Iterator[Table]:
    if not bootstraps.blends:
        raise Unavailable("it needs a blend with real data and a corpus to compare it with")
    yield _full_table(
        "table21_blend_bootstrap",
        "Table 21. The best blend against its rivals",
        _caption(bootstraps, "the seeds that both corpora have"),
        bootstraps.blends,
        blend_notes(results),
    )


def intervals(
    results: Results, comparisons: Comparisons, bootstraps: Bootstraps
) -> Iterator[Table]:
    lines = bootstraps.blends + bootstraps.generators
    if not lines:
        raise Unavailable("neither Table 20 nor Table 21 has a comparison")
    lines.sort(key=lambda line: results.models.index(line.model))
    yield Table(
        "intervals",
        "The paper's intervals beside ours",
        f"The comparisons of Tables 20 and 21, as the paper makes them and over data sets and "
        f"all seeds. {_SIGN} {method_note(results)}",
        [
            *("Model", "Comparison", "Metric"),
            *(("Paper's", heading) for heading in VERDICT_COLUMNS[:2]),
            *(("Ours", heading) for heading in VERDICT_COLUMNS),
        ],
        [
            [
                *_labels(x),
                *_estimate(x),
                *verdict_cells(comparisons.contests[x.model][x.metric].between(x.a, x.b)),
            ]
            for x in lines
        ],
        blend_notes(results),
        grouped=True,
    )


def _labels(line: Resampled) -> list[str]:
    return [line.model, f"{line.a} vs {line.b}", line.metric]


def _estimate(line: Resampled) -> list[Cell]:
    found = line.bootstrap
    # Resampling a single pair would give an interval of no width.
    return [change(found.change), bounds(found.low, found.high) if found.pairs > 1 else NOTHING]


def _caption(bootstraps: Bootstraps, seeds: str) -> str:
    return (
        f"Paired bootstrap over tasks with {bootstraps.replicates:,} replicates, on {seeds}. "
        f"{_SIGN} The interval treats tasks as independent and leaves out noise between seeds."
    )


def _full_table(
    name: str, title: str, caption: str, lines: list[Resampled], notes: list[str]
) -> Table:
    return Table(
        name,
        title,
        f"{caption} p(a<b) is the share of replicates, and the win rate the share of the N pairs, "
        "in which the first corpus is ahead.",
        ["Model", "Comparison", "Metric", "N", "Rel. Δ", "95% CI", "p(a<b)", "Win rate"],
        [
            [
                *_labels(line),
                count(line.bootstrap.pairs),
                *_estimate(line),
                number(line.bootstrap.p_better if line.bootstrap.pairs > 1 else None, ".2f"),
                number(line.bootstrap.win_rate, ".2f"),
            ]
            for line in lines
        ],
        notes,
        grouped=True,
    )
