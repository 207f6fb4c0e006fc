"""Where the real reference comes from, and how its windows are shared out."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from mixpick.corpus.real.pools import catalogue, folders_in, is_url, matching, read_index_rows
from mixpick.errors import MixpickError, unknown
from mixpick.series.settings import ReadingOptions, require_own_file
from mixpick.settings import Settings

AUTHORS_INDEX = (
    "https://raw.githubusercontent.com/birla-ai-labs/mix-dont-pick/"
    "6ba44a7604fb5f73a864ae96eeb2251c5eada870/data/gift_eval/pretrain_index.csv"
)


class RealSettings(Settings):
    origin: Literal["gift-eval-pretrain", "embedded", "own"] = "gift-eval-pretrain"
    """The pool: GiftEvalPretrain, the 78 series that install with mixpick, or your own file
    (docs/own-data.md)."""
    path: str | None = Field(None, min_length=1)
    """Your own file, or a copy of GiftEvalPretrain or of some of its data sets, to read whole and
    in place. Without a copy, that pool is streamed from the hub."""
    reading: ReadingOptions = Field(default_factory=ReadingOptions)
    revision: str = Field("main", min_length=1)
    """The branch, tag or commit to download. A branch stays at the commit first downloaded."""
    index: str = Field(AUTHORS_INDEX, min_length=1)
    """The URL or path of a table of the data sets' sizes, from which a download is planned.
    A local copy is measured instead."""
    download_gb: PositiveFloat = 200
    """The limit on the total download. A data set that is too large for its share of this is
    sampled from some of its files."""
    parallel_downloads: PositiveInt = 4
    """How many data sets to stream at once. Each keeps one downloaded file on disk."""
    floor: float = Field(0.01, ge=0, le=1)
    """The minimum share of the windows for each pair of a frequency and a domain."""
    exclude: tuple[str, ...] = ()
    """Data sets to leave out, by name or by a pattern such as `era5_*`."""
    domains: dict[str, str] = Field(default_factory=dict)
    """Domains by data set name, for data sets that mixpick does not know or to relabel one."""
    overlap: bool = False
    """Let windows overlap if the pool is too small to supply them otherwise."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.origin == "own":
            require_own_file(self.path)
            return self
        if self.reading != ReadingOptions():
            raise MixpickError("reading is for a file, so it needs `origin: own`")
        if self.path and self.origin == "embedded":
            raise MixpickError(
                "path needs `origin: gift-eval-pretrain` for a copy of that pool, or `origin: own`"
            )
        # Not every machine mounts the pool. If it is nowhere, the job that reads it says so.
        if known := self._pool():
            known = sorted({*known, *catalogue(self.origin)})
            for pattern in self.exclude:
                if not matching(known, [pattern]):
                    raise unknown("data set to exclude", pattern, known)
            for name in self.domains.keys() - known:
                raise unknown("data set under domains", name, known)
        return self

    def local_copy(self) -> Path | None:
        return Path(self.path).expanduser() if self.path else None

    def _pool(self) -> list[str]:
        if copy := self.local_copy():
            return folders_in(copy)
        if self.origin == "embedded" or is_url(self.index):
            return sorted(catalogue(self.origin))
        return sorted(read_index_rows(Path(self.index).expanduser()))

    def datasets(self, held_out: Collection[str] = ()) -> dict[str, str | None]:
        """The data sets to sample, each with its domain if that is known.

        `held_out` are the names of the benchmark's data, in lower case: never sampled.
        """
        if self.origin == "own":
            return {}
        pool = self._pool()
        excluded = matching(pool, self.exclude)
        labels = {name: row["domain"] for name, row in catalogue(self.origin).items()}
        return {
            name: self.domains.get(name) or labels.get(name)
            for name in pool
            if name not in excluded and name.lower() not in held_out
        }
