"""The study's settings, and the runs that follow from them."""

from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, model_validator

from mixpick.analysis.settings import AnalysisSettings
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.corpus.real.settings import RealSettings
from mixpick.crosscheck.settings import CrosscheckSettings
from mixpick.errors import MixpickError, unknown
from mixpick.generators.registry import GENERATORS
from mixpick.generators.settings import GeneratorSettings
from mixpick.models.chronos.settings import ChronosSettings
from mixpick.models.moirai.settings import MoiraiSettings
from mixpick.models.settings import ModelSettings
from mixpick.settings import Settings
from mixpick.study.cluster import ClusterSettings
from mixpick.study.corpora import source_shares
from mixpick.weights import apportion

FORMAT_VERSION = 1
SOURCES = (*GENERATORS, "real")
MOST_SHARDS = 10_000


def _without_repeats(values: tuple) -> tuple:
    if len(set(values)) < len(values):
        raise ValueError(f"{list(values)} lists a value twice")
    return values


# Names become paths and wildcards.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=64)]
Names = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_without_repeats)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Seeds = Annotated[tuple[Seed, ...], Field(min_length=1), AfterValidator(_without_repeats)]


class Run(NamedTuple):
    model: str
    corpus: str
    seed: int

    @property
    def path(self) -> str:
        """The run's name, and its folder under `runs/`."""
        return f"{self.model}/{self.corpus}/seed{self.seed}"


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
    length: int = Field(ge=16, le=16_384)
    """Points in each window."""
    seed: Seed = 42
    """The seed of the windows. All runs on a corpus see the same ones."""
    shard_windows: int = Field(100_000, ge=1)
    """Windows in each shard file."""
    corpora: dict[Name, dict[str, NonNegativeFloat]] = Field({}, max_length=10_000)
    """Mixtures, each as weights over sources or other mixtures: `real75: {real: 3, mixed11: 1}`."""
    train_on: Names | None = None
    """The corpora to train on. Default: every source and every mixture."""
    train_models: Names | None = None
    """The models to train. Default: all under `models`."""
    seeds: Seeds
    """The seeds of the runs on `real` and on each mixture."""
    generator_seeds: Seeds
    """The seeds of the runs on each single generator."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` is CUDA where there is one. On a cluster, all but `cpu` ask for a GPU."""
    threads: int = Field(4, ge=1, le=1024)
    """Cores for each job that generates, trains or evaluates."""
    generators: GeneratorSettings = Field(default_factory=GeneratorSettings)
    real: RealSettings = Field(default_factory=RealSettings)
    models: Models
    benchmark: BenchmarkSettings = Field(default_factory=BenchmarkSettings)
    analysis: AnalysisSettings = Field(default_factory=AnalysisSettings)
    crosscheck: CrosscheckSettings = Field(default_factory=CrosscheckSettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for corpus in self.corpus_names:
            if corpus not in self.shares:
                raise MixpickError(f"train_on: {unknown('corpus', corpus, self.shares)}")
        if not self.model_names:
            raise MixpickError("models: the study has no model")
        for model in self.model_names:
            if model not in self._defined_models:
                raise MixpickError(f"train_models: {unknown('model', model, self._defined_models)}")
            for key, points in self.model(model).window_needs().items():
                if points > self.length:
                    raise MixpickError(
                        f"models.{model}.{key} is {points}, "
                        f"which is longer than the window (length: {self.length})"
                    )
        for path in self.crosscheck.runs or ():
            if path not in (paths := [run.path for run in self.runs]):
                raise MixpickError(f"crosscheck.runs: {unknown('run', path, paths)}")
        if self.shard_count() > MOST_SHARDS:
            raise MixpickError(f"shard_windows: a source may have at most {MOST_SHARDS:,} shards")
        return self

    @cached_property
    def shares(self) -> dict[str, dict[str, Fraction]]:
        return source_shares(self.corpora, SOURCES)

    @property
    def corpus_names(self) -> tuple[str, ...]:
        defined = tuple(self.shares)
        return self.train_on or defined

    @property
    def _defined_models(self) -> tuple[str, ...]:
        return tuple(name for name, settings in self.models if settings)

    @property
    def model_names(self) -> tuple[str, ...]:
        return self.train_models or self._defined_models

    def model(self, name: str) -> ModelSettings:
        return getattr(self.models, name)

    @cached_property
    def runs(self) -> list[Run]:
        return [
            Run(model, corpus, seed)
            for model in self.model_names
            for corpus in self.corpus_names
            for seed in (self.generator_seeds if corpus in GENERATORS else self.seeds)
        ]

    @property
    def crosschecked_runs(self) -> list[Run]:
        if self.crosscheck.runs:
            return [run for run in self.runs if run.path in self.crosscheck.runs]
        return list({run.model: run for run in self.runs}.values())

    def counts(self, corpus: str) -> dict[str, int]:
        """How many windows of each source a corpus holds."""
        counts = apportion(self.shares[corpus], self.windows)
        return {source: counts[source] for source in sorted(counts) if counts[source]}

    @cached_property
    def windows_in_use(self) -> dict[str, int]:
        """For each source that some run trains on, the most windows that any corpus takes of it."""
        counts = [self.counts(corpus) for corpus in self.corpus_names]
        most = {source: max(each.get(source, 0) for each in counts) for source in SOURCES}
        return {source: count for source, count in most.items() if count}

    @property
    def sources_in_use(self) -> tuple[str, ...]:
        return tuple(self.windows_in_use)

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
            },
            "runs": [run._asdict() for run in self.runs],
        }
