"""Which tasks a study is scored on, and where their data are."""

import os
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from mixpick.benchmark.tasks import Task, all_tasks, own_task, require_horizon, select
from mixpick.corpus.own.settings import ReadingOptions, require_own_file
from mixpick.errors import MixpickError
from mixpick.settings import Settings


class BenchmarkSettings(Settings):
    origin: Literal["gift-eval", "embedded", "own"] = "gift-eval"
    """GIFT-Eval's 97 tasks, the 26 whose data install with mixpick, or one task made of your own
    file (docs/own-data.md), to which the filters below do not apply."""
    path: str | None = Field(None, min_length=1)
    """Your own file, or a copy of GIFT-Eval to use in place. Without a copy, the folder that the
    variable GIFT_EVAL names is used; without either, the selected tasks are downloaded."""
    horizon: PositiveInt | None = None
    """For your own file: how many steps to forecast."""
    season: PositiveInt | None = None
    """For your own file: the steps that seasonal naive repeats, such as 7 for days. Default:
    GIFT-Eval's for the frequency, which is 1 for days and weeks."""
    reading: ReadingOptions = Field(default_factory=ReadingOptions)
    revision: str = Field("main", min_length=1)
    """The branch, tag or commit to download. A branch stays at the commit first downloaded."""
    tasks: tuple[str, ...] | None = None
    """Score only these: a task (`ett1/H/short`), or all that begin with `ett1/H` or `ett1`."""
    domains: tuple[str, ...] | None = None
    """Score only the tasks of these domains."""
    terms: tuple[str, ...] | None = None
    """Score only the tasks of these terms: short, medium, long."""
    competition_series: PositiveInt | None = None
    """For the embedded benchmark: score a fixed sample of this many series in each M3 and Tourism
    task, instead of all."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.origin == "own":
            require_own_file(self.path)
            if self.horizon is None:
                raise MixpickError("`origin: own` needs a `horizon`, the steps to forecast")
            require_horizon(self.horizon)
        elif self.horizon or self.season or self.reading != ReadingOptions():
            raise MixpickError("horizon, season and reading are for a file, with `origin: own`")
        elif self.path and self.origin == "embedded":
            raise MixpickError(
                "path needs `origin: gift-eval` for a copy of GIFT-Eval, or `origin: own`"
            )
        self.selected()
        return self

    def selected(self) -> list[Task]:
        if self.horizon:
            return [own_task(Path(str(self.path)), self.horizon)]
        return select(all_tasks(self.origin), self.tasks, self.domains, self.terms)

    def local_copy(self) -> Path | None:
        """The user's own GIFT-Eval folder, if there is one to use."""
        path = self.path or os.environ.get("GIFT_EVAL")
        return Path(path).expanduser() if path and self.origin == "gift-eval" else None
