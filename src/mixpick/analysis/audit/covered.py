"""Which generators cover each of a user's series."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from mixpick.analysis.coverage import REFERENCE_WINDOWS, distances, windows_of
from mixpick.generators.registry import papers_generators
from mixpick.generators.sampling import generate

ANY = "any generator"
WINDOWS_IN_ALL = 2000
"""Few series give several windows each, up to this. Many give one each."""


class Status(StrEnum):
    COVERED = "covered"
    UNCOVERED = "not covered"
    """Most of its windows are covered by no generator."""
    CONSTANT = "constant"
    TOO_SHORT = "too short"


@dataclass(frozen=True, eq=False)
class Covered:
    series: pd.DataFrame
    """A row for each, with the share of its windows that each generator, and `ANY`, covers."""
    farthest: Mapping[str, np.ndarray]
    """Of each series that is not covered, the window farthest from all generators. Worst first."""

    def having(self, *statuses: Status) -> pd.DataFrame:
        return self.series[self.series["Status"].isin(statuses)]

    @property
    def judged(self) -> pd.DataFrame:
        return self.having(Status.COVERED, Status.UNCOVERED)

    @property
    def shares(self) -> pd.Series:
        """Each generator's share of the windows, from the largest. Series weigh equally."""
        return (
            self.judged[list(papers_generators())]
            .mean()
            .sort_values(ascending=False, kind="stable")
        )


def cover(series: Mapping[str, np.ndarray], longest: int) -> Covered:
    most = max(1, WINDOWS_IN_ALL // len(series))
    cut = {name: windows_of(values, longest, most) for name, values in series.items()}
    windows = [window for own in cut.values() for window in own]
    found = distances(
        windows,
        papers_generators(),
        lambda name, length: generate(name, REFERENCE_WINDOWS, length=length),
    )
    varies = np.flatnonzero(~np.isnan(found[:, 0]))
    owners = np.repeat(np.arange(len(cut)), [len(own) for own in cut.values()])[varies]
    radii = pd.DataFrame(found[varies], varies, list(papers_generators()))
    radii[ANY] = radii.min(axis=1)
    shares, medians = (radii <= 1).groupby(owners).mean(), radii.groupby(owners).median()
    table = pd.DataFrame(
        {
            "Series": list(series),
            "Points": [len(values) for values in series.values()],
            "Status": [Status.CONSTANT if own else Status.TOO_SHORT for own in cut.values()],
            "Windows": np.bincount(owners, minlength=len(cut)),
        }
    )
    table.loc[shares.index, "Status"] = np.where(
        shares[ANY] >= 0.5, Status.COVERED, Status.UNCOVERED
    )
    table["Nearest"] = medians[list(papers_generators())].idxmin(axis=1)
    table["Distance"] = medians[ANY]
    table = table.join(shares)
    worst = table[table["Status"] == Status.UNCOVERED].sort_values("Distance", ascending=False)
    rows = radii[ANY].groupby(owners).idxmax()[worst.index]
    return Covered(table, {x: windows[row] for x, row in zip(worst["Series"], rows, strict=True)})
