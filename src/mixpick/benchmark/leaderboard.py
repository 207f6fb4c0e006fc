"""GIFT-Eval's `all_results.csv`: one row of raw metrics for each task."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixpick.errors import MixpickError
from mixpick.files import PathLike, write_text

if TYPE_CHECKING:
    import pandas as pd

PREFIX = "eval_metrics/"
MASE = "MASE[0.5]"
CRPS = "mean_weighted_sum_quantile_loss"
METRICS = (
    "MSE[mean]",
    "MSE[0.5]",
    "MAE[0.5]",
    MASE,
    "MAPE[0.5]",
    "sMAPE[0.5]",
    "MSIS",
    "RMSE[mean]",
    "NRMSE[mean]",
    "ND[0.5]",
    CRPS,
)
TASK = "dataset"
COLUMNS = (TASK, "model", *(PREFIX + metric for metric in METRICS), "domain", "num_variates")


class UnusableScore(MixpickError):
    def __init__(self, path: PathLike, problem: str) -> None:
        super().__init__(f"{path}: {problem}")
        self.problem = problem


def write_results(path: PathLike, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write rows that are keyed by `COLUMNS` without their prefix."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([row[column.removeprefix(PREFIX)] for column in COLUMNS] for row in rows)
    write_text(path, text.getvalue())


def read_results(path: PathLike) -> "pd.DataFrame":
    """The rows of a results file, indexed by task, with no prefix on the metrics.

    The task, `MASE`, `CRPS` and `domain` columns are required. An empty metric is NaN.
    """
    import pandas as pd

    header, lines = _read_cells(path)
    for column in (TASK, MASE, CRPS, "domain"):
        if column not in header:
            raise MixpickError(
                f"{path} has no column {column!r}: expected GIFT-Eval's comma-separated "
                f"all_results.csv, but its first line begins with {header[0][:60]!r}"
            )
    known = [name for name in ("model", *METRICS, "domain", "num_variates") if name in header]
    for column in (TASK, *known):
        if header.count(column) > 1:
            raise MixpickError(f"{path} has the column {column!r} twice")
    rows: dict[str, list[Any]] = {}
    for number, cells in lines.items():
        where = f"{path}, line {number}"
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise MixpickError(f"{where}: expected {len(header)} values, got {len(cells)}")
        row = dict(zip(header, cells, strict=False))
        if not row[TASK]:
            raise MixpickError(f"{where}: the task is missing")
        if row[TASK] in rows:
            raise MixpickError(f"{where}: the task {row[TASK]} is listed twice")
        rows[row[TASK]] = [_value(row[column], column, where) for column in known]
    if not rows:
        raise MixpickError(f"{path} holds no task")
    return pd.DataFrame(list(rows.values()), index=pd.Index(rows, name="task"), columns=known)


def _read_cells(path: PathLike) -> tuple[list[str], dict[int, list[str]]]:
    """The header, and the other lines that hold anything by their number."""
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, skipinitialspace=True)
            stripped = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
            lines = {number: cells for number, cells in stripped if any(cells)}
    except (OSError, UnicodeError, csv.Error) as error:
        raise MixpickError(f"cannot read {path} as UTF-8 CSV: {error}") from error
    if not lines:
        raise MixpickError(f"{path} is empty")
    return [name.removeprefix(PREFIX) for name in lines.pop(min(lines))], lines


def _value(cell: str, column: str, where: str) -> str | float:
    if column in ("model", "domain"):
        return cell
    try:
        return float(cell or "nan")
    except ValueError:
        raise MixpickError(f"{where}: {column} is {cell!r}, which is not a number") from None
