"""Which data sets a pool holds, as far as that is known without the network."""

import csv
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

PRETRAIN_REPOSITORY = "Salesforce/GiftEvalPretrain"
_TABLES = {"gift-eval-pretrain": "pretrain_pool.csv", "embedded": "embedded_pool.csv"}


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


def choose_datasets(
    origin: str, copy: Path | None, exclude: Collection[str], held_out: Collection[str]
) -> dict[str, list[str]]:
    """The names of the data sets to use, and of those `left_out`.

    `held_out` are the benchmark's data sets, in lower case. They are always left out.
    """
    names = folders_in(copy) if copy else sorted(catalogue(origin))
    left_out = {*matching(names, exclude), *(name for name in names if name.lower() in held_out)}
    return {"names": [name for name in names if name not in left_out], "left_out": sorted(left_out)}
