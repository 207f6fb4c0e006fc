"""Forecasts as a CSV file, a workbook or a Parquet file."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from mixpick.errors import MixpickError
from mixpick.files import atomic_path
from mixpick.formatting import no_formula

SUFFIXES = (".csv", ".xlsx", ".parquet")
MOST_ROWS, _ROWS_OF_A_SHEET = 50_000_000, 2**20 - 1


def require_room(rows: int, path: Path | None) -> None:
    if rows > MOST_ROWS:
        raise MixpickError(
            f"the forecasts would have {rows:,} rows, and the limit is {MOST_ROWS:,}: "
            "lower the horizon, or split the data"
        )
    if path and path.suffix.lower() == ".xlsx" and rows > _ROWS_OF_A_SHEET:
        raise MixpickError(f"{rows:,} rows do not fit in a sheet: write .csv or .parquet instead")


def write_forecasts(forecasts: pd.DataFrame, path: Path) -> None:
    with atomic_path(path) as scratch:
        match path.suffix.lower():
            case ".parquet":
                forecasts.to_parquet(scratch, index=False)
            case ".xlsx":
                _write_workbook(forecasts, scratch)
            case _:
                _write_csv(forecasts, scratch)


def _write_workbook(forecasts: pd.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    times, form = pd.Index(forecasts["ds"]), None
    if isinstance(times, pd.DatetimeIndex):
        form = "yyyy-mm-dd" if (times == times.normalize()).all() else "yyyy-mm-dd hh:mm:ss"
        # A sheet has no time zones, and no dates before 1900.
        times = times.astype(str) if times.tz or times.min().year <= 1900 else times
    with Workbook(path, {"constant_memory": True, "default_date_format": form}) as book:
        sheet = book.add_worksheet("forecasts")
        sheet.set_column(0, 1, 22)
        sheet.write_row(0, 0, list(forecasts.columns))
        rows = zip(forecasts["unique_id"], times, forecasts.iloc[:, 2:].to_numpy(), strict=True)
        for number, (name, time, deciles) in enumerate(rows, start=1):
            sheet.write_string(number, 0, name)
            sheet.write_row(number, 1, [time, *deciles.tolist()])


def _write_csv(forecasts: pd.DataFrame, path: Path) -> None:
    from pyarrow import csv

    # Each distinct name and time is spelled once. pandas leaves out the time where all are 00:00.
    (name_of_row, names), (time_of_row, times) = (
        pd.factorize(forecasts[column]) for column in ("unique_id", "ds")
    )
    columns = {name: pa.array(forecasts[name]) for name in forecasts.columns[2:]}
    table = pa.table(
        {
            "unique_id": pa.array([no_formula(name) for name in names]).take(name_of_row),
            "ds": pa.array(times.astype(str) if times.dtype.kind == "M" else times).take(
                time_of_row
            ),
            **columns,
        }
    )
    with path.open("wb") as file:
        if not all(map(str.isascii, names)):
            file.write("\N{BYTE ORDER MARK}".encode())  # Or Excel would not read it as UTF-8.
        csv.write_csv(table, file)
