"""What an audit found, in words and tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from mixpick.analysis.audit.covered import ANY, Covered, Status
from mixpick.analysis.audit.repeats import TESTED
from mixpick.corpus.agreement import FEWEST_CHANGES
from mixpick.corpus.real.stretches import SHORTEST_SERIES
from mixpick.formatting import listed
from mixpick.report.tables.table import Row, Table, count, number

CAUTION = (
    "A generator that resembles your data is not necessarily good to train on. Only a study can "
    "show that, and its report says how well coverage predicted its scores."
)
_MOST_ROWS = 50
_FORMS = {
    **dict.fromkeys(("Points", "Windows", "Start", "Its start", TESTED), ","),
    **{"Distance": ".2f", "Share": ".0%", "Scale": ".6g", "Offset": ".6g"},
}
_SHARING = (
    f"In each pair, Series = Scale × the other + Offset over at least {FEWEST_CHANGES} changes in "
    "value, apart from rounding and gaps. Flat stretches, straight lines and short cycles do not "
    "count. Share is the fraction of the series' points that match, and positions count from 0. "
    "Each series is paired with only a few others."
)


@dataclass(frozen=True, eq=False)
class Findings:
    covered: Covered
    duplicates: pd.DataFrame
    overlap: pd.DataFrame | None
    benchmark: str
    """What the overlap is with."""

    def sentences(self) -> dict[str, str]:
        covered, found = self.covered, {}
        if len(covered.judged):
            best = (f"{name} {share:.0%}" for name, share in covered.shares[:3].items() if share)
            found["Coverage"] = (
                f"Some generator covers {covered.judged[ANY].mean():.0%} of the windows."
                + f" In the lead: {listed(best)}." * bool(covered.shares.any())
            )
            found["Not covered"] = _some(pd.Series(list(covered.farthest)))
        for status, heading in (
            (Status.CONSTANT, "Constant where sampled, so not judged"),
            (Status.TOO_SHORT, f"Under {SHORTEST_SERIES} values, so not judged"),
        ):
            if len(rows := covered.having(status)):
                found[heading] = _some(rows["Series"])
        found["Repeating another"] = _some(self.duplicates["Series"])
        if self.overlap is None:
            found["In a benchmark"] = "Not checked: name one with --benchmark."
        else:
            found[f"In {self.benchmark}"] = _some(self.overlap["Series"])
            if TESTED in self.overlap and len(self.overlap):
                leaks = self.overlap[self.overlap[TESTED] > 0]
                found["In its test periods"] = _some(leaks["Series"])
        return found

    def generators(self) -> Table:
        judged, shares = self.covered.judged, self.covered.shares
        alone = (judged[list(shares.index)] > 0).sum(axis=1) == 1
        rows: list[Row] = [
            [
                str(name),
                number(share, ".1%"),
                count(int((judged["Nearest"] == name).sum())),
                count(int((judged.loc[alone, str(name)] > 0).sum())),
            ]
            for name, share in shares.items()
        ]
        return Table(
            "coverage",
            "Coverage by generator",
            "Covered: the share of your windows that the generator covers. Nearest: the number of "
            "series for which it is the closest generator. Only: the number that no other "
            "generator covers even in part. series.csv lists every series.",
            ["Generator", "Covered", "Nearest", "Only"],
            rows,
        )

    def tables(self) -> Iterator[Table]:
        """Those that have a row."""
        if len(self.covered.judged):
            yield self.generators()
        uncovered = self.covered.having(Status.UNCOVERED).sort_values("Distance", ascending=False)
        for name, title, caption, rows in (
            (
                "series",
                "Series that no generator covers",
                "No generator covers most of their windows. Distance is from a series' median "
                "window to its closest generator. A distance of up to 1 counts as covered.",
                uncovered[["Series", "Points", "Windows", "Nearest", "Distance"]],
            ),
            ("duplicates", "Series that repeat another", _SHARING, self.duplicates),
            ("overlap", f"Overlap with {self.benchmark}", _SHARING, self.overlap),
        ):
            if rows is not None and len(rows):
                yield _first_rows(name, title, caption, rows)


def _some(names: pd.Series) -> str:
    distinct = names.unique()
    return f"{len(distinct):,} series: {listed(distinct, 3)}." if len(distinct) else "None."


def _first_rows(name: str, title: str, caption: str, frame: pd.DataFrame) -> Table:
    rows: list[Row] = [
        [number(value, _FORMS[key]) if key in _FORMS else value for key, value in row.items()]
        for row in frame.head(_MOST_ROWS).to_dict("records")
    ]
    cut = [f"These are the first {len(rows)} of {len(frame):,} rows."] * (len(frame) > len(rows))
    return Table(name, title, caption, list(frame.columns), rows, cut)
