"""The paper's bootstrap tables (3, 20 and 21), and the same pairs with sounder intervals."""

from collections.abc import Iterator
from typing import NamedTuple

from mixpick.analysis.bootstrap import Bootstrap, log_differences, paired_bootstrap
from mixpick.analysis.results import METRICS, Kind, Results, Unavailable
from mixpick.analysis.verdicts import Contest
from mixpick.report.tables.ranking import VERDICT_COLUMNS, method_note, verdict_cells
from mixpick.report.tables.scores import blend_notes, by_mean_rank, first_seed, top_generators
from mixpick.report.tables.table import NOTHING, Cell, Table, bounds, change, count, number

_SIGN = "Below zero, the first corpus has the lower error."


class _Line(NamedTuple):
    model: str
    a: str
    b: str
    metric: str
    bootstrap: Bootstrap

    @property
    def labels(self) -> list[str]:
        return [self.model, f"{self.a} vs {self.b}", self.metric]

    @property
    def estimate(self) -> list[Cell]:
        found = self.bootstrap
        # Resampling a single pair would give an interval of no width.
        interval = bounds(found.low, found.high) if found.pairs > 1 else NOTHING
        return [change(found.change), interval]


class PaperComparisons:
    """The pairs that the paper's rules pick from these scores, each resampled once."""

    def __init__(self, results: Results, replicates: int) -> None:
        self._whole, self._replicates = results, replicates
        self._results = results = results.fixed
        self._generators: list[_Line] = []
        self._blends: list[_Line] = []
        for model in results.models:
            ranked = by_mean_rank(results, model, results.sweep(model), all_seeds=True)
            blends = [name for name in ranked if results.corpora[name].kind is Kind.BLEND]
            self._generators += self._lines(model, top_generators(results, model), all_seeds=False)
            self._blends += self._lines(model, blends[:2], all_seeds=True)

    def _lines(self, model: str, leaders: list[str], *, all_seeds: bool) -> Iterator[_Line]:
        results = self._results
        anchors = results.trained(model, Kind.MIXTURE) + results.trained(model, Kind.REAL)
        for a in leaders[:1]:
            for b in leaders[1:] + anchors:
                for metric in METRICS:
                    logs = log_differences(results, model, a, b, metric, all_seeds=all_seeds)
                    yield _Line(model, a, b, metric, paired_bootstrap(logs, self._replicates))

    def _caption(self, seeds: str) -> str:
        return (
            f"Paired bootstrap over tasks with {self._replicates:,} replicates, on {seeds}. "
            f"{_SIGN} The interval treats tasks as independent and leaves out noise between seeds."
        )

    def mixture(self) -> Iterator[Table]:
        corpora = self._results.corpora
        lines = [line for line in self._generators if corpora[line.b].kind is Kind.MIXTURE]
        if not lines:
            raise Unavailable("it needs a single generator and a mixture of generators")
        yield Table(
            "table03_mixture_bootstrap",
            "Table 3. The best single generator against the mixture",
            self._caption(first_seed(self._results)),
            ["Model", "Comparison", "Metric", "Rel. Δ", "95% CI", "Win rate"],
            [[*x.labels, *x.estimate, number(x.bootstrap.win_rate, ".2f")] for x in lines],
            grouped=True,
        )

    def generators(self) -> Iterator[Table]:
        if not self._generators:
            raise Unavailable("it needs a single generator and a corpus to compare it with")
        yield _full_table(
            "table20_generator_bootstrap",
            "Table 20. The best single generator against its rivals",
            self._caption(first_seed(self._results)),
            self._generators,
            [],
        )

    def blends(self) -> Iterator[Table]:
        if not self._blends:
            raise Unavailable("it needs a blend with real data and a corpus to compare it with")
        yield _full_table(
            "table21_blend_bootstrap",
            "Table 21. The best blend against its rivals",
            self._caption("the seeds that both corpora have"),
            self._blends,
            blend_notes(self._results),
        )

    def intervals(self) -> Iterator[Table]:
        results = self._whole  # So that the verdicts are those of the ranking.
        lines = self._blends + self._generators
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
                    *x.labels,
                    *x.estimate,
                    *verdict_cells(Contest.of(results, x.model, x.metric), x.a, x.b),
                ]
                for x in lines
            ],
            blend_notes(results),
            grouped=True,
        )


def _full_table(name: str, title: str, caption: str, lines: list[_Line], notes: list[str]) -> Table:
    return Table(
        name,
        title,
        f"{caption} p(a<b) is the share of replicates, and the win rate the share of the N pairs, "
        "in which the first corpus is ahead.",
        ["Model", "Comparison", "Metric", "N", "Rel. Δ", "95% CI", "p(a<b)", "Win rate"],
        [
            [
                *line.labels,
                count(line.bootstrap.pairs),
                *line.estimate,
                number(line.bootstrap.p_better if line.bootstrap.pairs > 1 else None, ".2f"),
                number(line.bootstrap.win_rate, ".2f"),
            ]
            for line in lines
        ],
        notes,
        grouped=True,
    )
