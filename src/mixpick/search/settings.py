"""What the search looks for, and what it may spend."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from mixpick.benchmark.tasks import Task, select
from mixpick.errors import MixpickError, unknown
from mixpick.generators.registry import papers_generators
from mixpick.models.settings import ModelSettings
from mixpick.settings import Name, Seeds, Settings, merge
from mixpick.weights import shares


class Goal(Settings):
    domains: tuple[str, ...] | None = None
    """Optimise for the tasks of these domains. Default: all."""
    terms: tuple[str, ...] | None = None
    """Optimise for the tasks of these terms. Default: all."""

    def select(self, tasks: Sequence[Task]) -> list[Task]:
        return select(tasks, None, self.domains, self.terms)


class SearchSettings(Settings):
    over: tuple[str, ...] = Field(papers_generators(), min_length=2)
    """The parts of the mixture: generators, augmentations, `real`, or whole corpora."""
    prior: dict[str, PositiveFloat] = Field(default_factory=dict)
    """Your guess at their weights. Those that you leave out get 1."""
    pull: float = Field(0.1, ge=0, le=1)
    """The share of the prior in the result."""
    model: str | None = None
    """The model that the proxy runs train. Its mixture is then used for all models. Default: a
    separate search for each model."""
    proxies: int = Field(48, le=10_000)
    """Random mixtures to try. At least twice as many as there are parts. Three times is better."""
    seeds: Seeds | None = None
    """Every mixture is trained on each of these. Default: the study's `seed`."""
    steps_share: float = Field(0.1, gt=0, le=1)
    """A proxy's steps, as a share of a full run's."""
    validation_series: PositiveInt = 100
    """Proxies are scored on at most this many series of each task."""
    goals: dict[Name, Goal] = Field(default_factory=lambda: {"learned": Goal()}, min_length=1)
    """Each goal gives each model a corpus, `<goal>-<model>`. They share the proxies."""

    @model_validator(mode="after")
    def _regression_can_be_fitted(self) -> Self:
        if len(set(self.over)) < len(self.over):
            raise ValueError("over lists a name twice")
        if self.proxies < (fewest := max(6, 2 * len(self.over))):
            raise ValueError(f"proxies must be at least {fewest} for {len(self.over)} weights")
        for name in self.prior:
            if name not in self.over:
                raise ValueError(f"prior: {unknown('entry of `over`', name, self.over)}")
        return self

    def prior_shares(self) -> dict[str, float]:
        weights = dict.fromkeys(sorted(self.over), 1.0) | self.prior
        return {name: float(share) for name, share in shares(weights).items()}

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
