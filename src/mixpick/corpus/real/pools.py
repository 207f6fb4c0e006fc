"""Which data sets a pool holds, as far as that is known without the network."""

import csv
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from mixpick.errors import MixpickError

PRETRAIN_REPOSITORY = "Salesforce/GiftEvalPretrain"
_TABLES = {"gift-eval-pretrain": "pretrain_pool.csv", "embedded": "embedded_pool.csv"}
_INDEX_COLUMNS = ("name", "freq", "n_series", "mean_series_len", "total_obs")


@cache
def catalogue(origin: str) -> Mapping[str, Mapping[str, str]]:
    """The data sets that mixpick knows, by name. Each has a `domain`; some are `simulated`."""
    with Path(__file__).with_name(_TABLES[origin]).open(encoding="utf-8") as table:
        return {row["name"]: row for row in csv.DictReader(table)}


def folders_in(copy: Path) -> list[str]:
    """The data sets of a local copy, the unfinished ones too."""
    known = catalogue("gift-eval-pretrain")
    return sorted(
        folder.name
        for folder in copy.glob("[!.]*/")
        if folder.name in known or any(folder.glob("*.arrow"))
    )


def matching(names: Iterable[str], patterns: Collection[str]) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


def is_url(location: str) -> bool:
    return location.startswith(("https://", "http://"))


def read_index_rows(path: Path) -> dict[str, dict[str, str]]:
    """The rows of an index in the authors' format, by data set."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as table:
            reader = csv.DictReader(table, restval="", skipinitialspace=True)
            for column in _INDEX_COLUMNS:
                if column not in (reader.fieldnames or ()):
                    raise ValueError(f"it has no comma-separated column {column!r}")
            rows = {}
            for row in reader:
                if row["name"] in rows or None in row:
                    raise ValueError(f"line {reader.line_num} repeats a name or is too long")
                if row["name"]:
                    rows[row["name"]] = row
    except (OSError, ValueError, csv.Error) as error:
        raise MixpickError(f"cannot read the index {path}: {error}") from error
    return rows
