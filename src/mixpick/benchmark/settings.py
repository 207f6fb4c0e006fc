"""Which tasks a study is scored on, and where their data are."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from mixpick.benchmark.origin import Origin
from mixpick.benchmark.references import as_mapping, require_usable, with_defaults
from mixpick.benchmark.registry import ORIGINS, origin_of
from mixpick.benchmark.tasks import Task
from mixpick.series.settings import ReadingOptions
from mixpick.settings import Name, Settings


class BenchmarkSettings(Settings):
    origin: Literal[ORIGINS] = "gift-eval"  # type: ignore[valid-type]
    """GIFT-Eval's 97 tasks, 26 or 54 whose data install with mixpick, or one task made of your own
    file (docs/own-data.md), to which the filters below do not apply."""
    path: str | None = Field(None, min_length=1)
    """Your own file, or a copy of GIFT-Eval to use in place. Without a copy, the folder that the
    variable GIFT_EVAL names is used; without either, the selected tasks are downloaded."""
    horizon: PositiveInt | None = None
    """For your own file: how many steps to forecast."""
    season: PositiveInt | None = None
    """For your own file: the season length, such as 7 for daily data. Default: detected from the
    data before the test period."""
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
    references: Annotated[dict[Name, str | None], BeforeValidator(as_mapping)] = Field(
        {}, max_length=100
    )
    """Forecasters to score and rank beside the runs (docs/references.md): a list, or a mapping
    from the names to show. Your own file also gets `seasonal-quantiles`, unless that is null."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.kind.check(self)
        tasks = self.selected()
        for reference in self.scored_references.values():
            require_usable(reference, self.origin, tasks)
        return self

    @property
    def scored_references(self) -> dict[str, str]:
        return with_defaults(self.references, self.origin == "own")

    @property
    def kind(self) -> Origin:
        return origin_of(self.origin)

    def selected(self) -> list[Task]:
        return self.kind.tasks(self)
