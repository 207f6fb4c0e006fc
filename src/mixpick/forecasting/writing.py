"""Forecasts as a CSV or Parquet file."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from mixpick.files import atomic_path
from mixpick.formatting import no_formula

SUFFIXES = (".csv", ".parquet")


def write_forecasts(forecasts: pd.DataFrame, path: Path) -> None:
    with atomic_path(path) as scratch:
        if path.suffix.lower() == ".parquet":
            forecasts.to_parquet(scratch, index=False)
        else:
            _write_csv(forecasts, scratch)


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
