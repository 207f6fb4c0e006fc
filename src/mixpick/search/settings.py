"""What the search looks for, and what it may spend."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from mixpick.benchmark.tasks import Task, select
from mixpick.errors import MixpickError
from mixpick.generators.registry import papers_generators
from mixpick.models.settings import ModelSettings
from mixpick.settings import Name, Settings, merge


class Goal(Settings):
    domains: tuple[str, ...] | None = None
    """Choose by the tasks of these domains. Default: all."""
    terms: tuple[str, ...] | None = None
    """Choose by the tasks of these terms. Default: all."""

    def select(self, tasks: Sequence[Task]) -> list[Task]:
        return select(tasks, None, self.domains, self.terms)


class SearchSettings(Settings):
    over: tuple[str, ...] = Field(papers_generators(), min_length=2)
    """The generators to weigh, your own included."""
    proxies: int = Field(48, le=10_000)
    """Proxy runs for each model, each on a random mixture. At least twice the generators."""
    steps_share: float = Field(0.1, gt=0, le=1)
    """A proxy's steps, as a share of a full run's."""
    validation_series: PositiveInt = 100
    """Proxies are scored on at most this many series of each task."""
    goals: dict[Name, Goal] = Field(default_factory=lambda: {"learned": Goal()}, min_length=1)
    """Each goal gives each model a corpus, `<goal>-<model>`. They share the proxies."""

    @model_validator(mode="after")
    def _regression_can_be_fitted(self) -> Self:
        if len(set(self.over)) < len(self.over):
            raise ValueError("over lists a generator twice")
        if self.proxies < (fewest := max(6, 2 * len(self.over))):
            raise ValueError(f"proxies must be at least {fewest} for {len(self.over)} generators")
        return self

    def require_tasks(self, tasks: Sequence[Task]) -> None:
        for name, goal in self.goals.items():
            try:
                goal.select(tasks)
            except MixpickError as error:
                raise MixpickError(f"search.goals.{name}: {error}") from None

    def proxy_settings(self, model: ModelSettings) -> dict[str, Any]:
        """The model's own settings, on a shorter schedule of the same shape."""
        steps = max(1, round(self.steps_share * model.training.steps))
        warmup = model.training.warmup_steps * steps // model.training.steps
        full = model.model_dump(mode="json", include={"network", "training", "forecast"})
        return merge(full, {"training": {"steps": steps, "warmup_steps": warmup}})
