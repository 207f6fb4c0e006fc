"""The study's settings, and the runs that follow from them."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, model_validator

from mixpick.analysis.settings import AnalysisSettings
from mixpick.benchmark.crosscheck.settings import CrosscheckSettings
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.corpus.real.settings import RealSettings
from mixpick.errors import MixpickError, unknown
from mixpick.generators.own import OwnGenerator
from mixpick.generators.registry import GENERATORS, MAX_LENGTH, MIN_LENGTH
from mixpick.generators.settings import GeneratorSettings
from mixpick.layout import Run
from mixpick.models.chronos.settings import ChronosSettings
from mixpick.models.moirai.settings import MoiraiSettings
from mixpick.models.own.settings import OwnSettings
from mixpick.models.settings import ModelSettings
from mixpick.search.settings import Goal, SearchSettings
from mixpick.settings import Name, Settings
from mixpick.study.cluster import ClusterSettings
from mixpick.study.corpora import source_shares
from mixpick.weights import apportion

FORMAT_VERSION = 1
SOURCES = (*GENERATORS, "real")
MOST_SHARDS = 10_000
MOST_CORPORA = 1_000  # The analysis compares every pair.
MOST_RUNS = 10_000


def _without_repeats(values: tuple) -> tuple:
    if len(set(values)) < len(values):
        raise ValueError(f"{list(values)} lists a value twice")
    return values


Names = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_without_repeats)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Seeds = Annotated[tuple[Seed, ...], Field(min_length=1), AfterValidator(_without_repeats)]


def _require_known(
    key: str, kind: str, names: Iterable[str] | None, known: Collection[str]
) -> None:
    for name in names or ():
        if name not in known:
            raise MixpickError(f"{key}: {unknown(kind, name, known)}")


def _require_new(key: str, names: Iterable[str], taken: Collection[str]) -> None:
    for name in names:
        if name in taken:
            raise MixpickError(f"{key}: the name {name!r} is already taken")


class Models(Settings):
    key_noun: ClassVar[str] = "model"

    chronos: ChronosSettings | None = None
    moirai: MoiraiSettings | None = None


class Study(Settings):
    name: Name
    """The study's results go to `results/<name>`."""
    extends: str | None = None
    """`quick`, `paper`, `released`, or the path of another study file, relative to this one."""
    small_scale: bool = False
    """Have the report say that the study is too small for its ranking to carry over."""
    windows: int = Field(ge=1, le=100_000_000)
    """Windows in each corpus."""
    length: int = Field(ge=MIN_LENGTH, le=MAX_LENGTH)
    """Points in each window."""
    seed: Seed = 42
    """The seed of the windows. All runs on a corpus see the same ones."""
    shard_windows: int = Field(100_000, ge=1)
    """Windows in each shard file."""
    corpora: dict[Name, dict[str, NonNegativeFloat]] = Field({}, max_length=MOST_CORPORA)
    """Mixtures, each as weights over sources or other mixtures: `real75: {real: 3, mixed11: 1}`."""
    leave_one_out: bool = False
    """Also train on `mixed11` without each of its generators in turn, as `without-<generator>`."""
    train_on: Names | None = None
    """The corpora to train on. Default: every source and every mixture."""
    train_models: Names | None = None
    """The models to train. Default: all under `models` and `own_models`."""
    seeds: Seeds
    """The seeds of the runs on `real` and on each mixture."""
    generator_seeds: Seeds
    """The seeds of the runs on each single generator."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` is CUDA where there is one. On a cluster, all but `cpu` ask for a GPU."""
    threads: int = Field(4, ge=1, le=1024)
    """Cores for each job that generates, trains or evaluates."""
    generators: GeneratorSettings = Field(default_factory=GeneratorSettings)
    own_generators: dict[Name, OwnGenerator] = Field(default_factory=dict)
    """Your own generators by name, each as `module:function`. Each is a source and a corpus."""
    real: RealSettings = Field(default_factory=RealSettings)
    models: Models
    own_models: dict[Name, OwnSettings] = Field(default_factory=dict)
    """Your own models by name."""
    search: SearchSettings | None = None
    benchmark: BenchmarkSettings = Field(default_factory=BenchmarkSettings)
    analysis: AnalysisSettings = Field(default_factory=AnalysisSettings)
    crosscheck: CrosscheckSettings = Field(default_factory=CrosscheckSettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        _require_new("own_generators", self.own_generators, SOURCES)
        _require_new("own_models", self.own_models, Models.model_fields)
        _require_known("train_on", "corpus", self.train_on, self.shares)
        _require_known("train_models", "model", self.train_models, self._defined_models)
        if not self.model_names:
            raise MixpickError("models: the study has no model")
        for model in self.model_names:
            group = "own_models" if model in self.own_models else "models"
            for key, points in self.model(model).window_needs().items():
                if points > self.length:
                    raise MixpickError(
                        f"{group}.{model}.{key} is {points}, "
                        f"which is longer than the window (length: {self.length})"
                    )
            try:
                self.model(model).training.require_step_fits(self.length)
            except MixpickError as error:
                raise MixpickError(f"{group}.{model}.{error}") from None
        if self.search:
            _require_known("search.over", "generator", self.search.over, self.generator_names)
            _require_new("search.goals", self.learned, self.shares)
            self.search.require_tasks(self.benchmark.selected())
        _require_known("crosscheck.runs", "run", self.crosscheck.runs, self._upstream_runs)
        if self.shard_count() > MOST_SHARDS:
            raise MixpickError(f"shard_windows: a source may have at most {MOST_SHARDS:,} shards")
        return self

    @property
    def generator_names(self) -> tuple[str, ...]:
        return (*GENERATORS, *self.own_generators)

    @cached_property
    def left_out(self) -> dict[str, str]:
        """For each part of `mixed11`, the name of the corpus that lacks it."""
        if not self.leave_one_out:
            return {}
        parts = [part for part, weight in self.corpora.get("mixed11", {}).items() if weight]
        if len(parts) < 2:
            raise MixpickError("leave_one_out: corpora.mixed11 must have at least two parts")
        return {part: f"without-{part}" for part in parts}

    @cached_property
    def shares(self) -> dict[str, dict[str, Fraction]]:
        """Each source's share of each corpus that is known before any job runs."""
        _require_new("leave_one_out", self.left_out.values(), self.corpora)
        reduced = {
            name: self.corpora["mixed11"] | {part: 0} for part, name in self.left_out.items()
        }
        return source_shares(self.corpora | reduced, (*self.generator_names, "real"))

    @cached_property
    def learned(self) -> dict[str, tuple[str, Goal]]:
        """The corpora that the search finds, each with its model and goal."""
        goals = self.search.goals if self.search else {}
        return {
            f"{name}-{model}": (model, goal)
            for model in self.model_names
            for name, goal in goals.items()
        }

    @cached_property
    def corpus_names(self) -> tuple[str, ...]:
        """What is trained on. Asking for a comparison brings in the corpora that it needs."""
        compared = [*self.left_out.values(), *self.learned]
        if compared and "mixed11" in self.shares:
            compared.insert(0, "mixed11")
        return tuple(dict.fromkeys([*(self.train_on or self.shares), *compared]))

    @property
    def _defined_models(self) -> dict[str, ModelSettings]:
        return {name: settings for name, settings in self.models if settings} | self.own_models

    @property
    def model_names(self) -> tuple[str, ...]:
        return self.train_models or tuple(self._defined_models)

    def model(self, name: str) -> ModelSettings:
        return self._defined_models[name]

    @cached_property
    def runs(self) -> list[Run]:
        every = (
            Run(model, corpus, seed)
            for model in self.model_names
            for corpus in self.corpus_names
            if corpus not in self.learned or self.learned[corpus][0] == model
            for seed in (self.generator_seeds if corpus in self.generator_names else self.seeds)
        )
        if len(runs := list(islice(every, MOST_RUNS + 1))) > MOST_RUNS:
            raise MixpickError(f"a study may have {MOST_RUNS:,} runs: list fewer seeds or corpora")
        return runs

    @property
    def _upstream_runs(self) -> dict[str, Run]:
        return {run.path: run for run in self.runs if run.model not in self.own_models}

    @property
    def crosschecked_runs(self) -> list[Run]:
        runs = self._upstream_runs
        if self.crosscheck.runs:
            return [runs[path] for path in self.crosscheck.runs]
        return list({run.model: run for run in runs.values()}.values())

    def counts(self, corpus: str) -> dict[str, int]:
        """The windows of each source that a corpus holds or, if yet to be learned, may hold."""
        if self.search and corpus in self.learned:
            return dict.fromkeys(self.search.over, self.windows)
        counts = apportion(self.shares[corpus], self.windows)
        return {source: counts[source] for source in sorted(counts) if counts[source]}

    @cached_property
    def windows_in_use(self) -> dict[str, int]:
        """For each source that some run trains on, the most windows that any corpus takes of it."""
        counts = [self.counts(corpus) for corpus in self.corpus_names]
        sources = (*self.generator_names, "real")
        most = {source: max(each.get(source, 0) for each in counts) for source in sources}
        return {source: count for source, count in most.items() if count}

    def shard_count(self, windows: int | None = None) -> int:
        """The number of shards that hold a source's first `windows`, by default all."""
        return -(-min(windows or self.windows, self.windows) // self.shard_windows)

    def shard_rows(self, shard: int) -> range:
        return range(self.windows)[shard * self.shard_windows :][: self.shard_windows]

    def description(self) -> dict[str, Any]:
        """What `study.json` holds: all that shapes the results, and nothing of the site."""
        settings = self.model_dump(
            mode="json", exclude={"cluster", "device", "threads", "analysis", "crosscheck"}
        )
        return {
            "format": FORMAT_VERSION,
            "name": self.name,
            "small_scale": self.small_scale,
            "settings": settings,
            "corpora": {
                corpus: {source: float(share) for source, share in self.shares[corpus].items()}
                for corpus in self.corpus_names
                if corpus not in self.learned
            },
            "left_out": self.left_out,
            "learned": {corpus: model for corpus, (model, _) in self.learned.items()},
            "runs": [run._asdict() for run in self.runs],
        }
