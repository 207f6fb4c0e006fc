"""Which tasks a study is scored on, and where their data are."""

import os
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from mixpick.benchmark.tasks import Task, all_tasks, select
from mixpick.errors import MixpickError
from mixpick.settings import Settings


class BenchmarkSettings(Settings):
    origin: Literal["gift-eval", "embedded"] = "gift-eval"
    """GIFT-Eval's 97 tasks, or the 26 whose data install with mixpick."""
    path: str | None = Field(None, min_length=1)
    """A copy of GIFT-Eval to use in place. Without it, the folder that the variable GIFT_EVAL
    names is used; without either, the selected tasks are downloaded."""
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
        if self.path and self.origin == "embedded":
            raise MixpickError("path names a copy of GIFT-Eval, so it needs `origin: gift-eval`")
        self.selected()
        return self

    def selected(self) -> list[Task]:
        return select(all_tasks(self.origin), self.tasks, self.domains, self.terms)

    def local_copy(self) -> Path | None:
        """The user's own GIFT-Eval folder, if there is one to use."""
        path = self.path or os.environ.get("GIFT_EVAL")
        return Path(path).expanduser() if path and self.origin == "gift-eval" else None
