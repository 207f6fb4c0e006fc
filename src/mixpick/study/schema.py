"""The study's settings, and the runs that follow from them."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from mixpick.analysis.settings import AnalysisSettings
from mixpick.benchmark.crosscheck.settings import CrosscheckSettings
from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.corpus.real.settings import RealSettings
from mixpick.errors import MixpickError, unknown
from mixpick.generators.catalogue import Augmentation, Catalogue
from mixpick.generators.own import OwnGenerator
from mixpick.generators.registry import (
    MAX_LENGTH,
    MIN_LENGTH,
    papers_generators,
)
from mixpick.generators.settings import GeneratorSettings
from mixpick.layout import Run
from mixpick.models.own.settings import OwnSettings
from mixpick.models.settings import ModelSettings
from mixpick.search.settings import Goal, SearchSettings
from mixpick.settings import Name, Names, Seed, Seeds, Settings
from mixpick.study.cluster import ClusterSettings
from mixpick.study.models import Models, kind_of
from mixpick.weights import apportion

FORMAT_VERSION = 1
MOST_SHARDS = 10_000
MOST_CORPORA = 1_000  # The analysis compares every pair.
MOST_RUNS = 10_000
MOST_BENCHMARKS = 100
_SHORTEST_SHARD = 2048
UPSTREAM_MODELS = ("chronos", "moirai")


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


class Question(Settings):
    corpus: str
    """The corpus to test."""
    against: str
    """The corpus that it is compared with."""
    model: str | None = None
    """Compare them for this model only. Default: for every model."""


class Study(Settings):
    """A study's settings, checked. `runs` lists its runs, and `counts` gives a corpus's windows."""

    name: Name
    """The study's results go to `results/<name>`."""
    extends: str | None = None
    """A shipped study (`quick`, `laptop`, `scout`, `paper`, `released`), or the path of another
    study file, relative to this one."""
    small_scale: bool = False
    """Have the report say how far the ranking is known to hold at full size."""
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
    """The corpora to train on. Default: the eleven generators, your own, `real`, each entry under
    `corpora` and `augmentations`, and `mixed11` if one of those contains it."""
    train_models: Names | None = None
    """The models to train. Default: all under `models` and `own_models`."""
    seeds: Seeds
    """The seeds of the runs on `real` and on each mixture."""
    generator_seeds: Seeds
    """The seeds of the runs on each single generator."""
    questions: tuple[Question, ...] = Field((), max_length=100)
    """What the study is to find out, each as `{corpus: mixed12, against: mixed11}`. The report
    leads with these. Their corpora are trained on, with `seeds`."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` is CUDA where there is one. On a cluster, all but `cpu` ask for a GPU."""
    threads: int = Field(4, ge=1, le=1024)
    """Cores for each job that generates, trains or evaluates."""
    generators: GeneratorSettings = Field(default_factory=GeneratorSettings)
    own_generators: dict[Name, OwnGenerator] = Field(default_factory=dict)
    """Your own generators by name, each as `module:function`. Each is a source and a corpus."""
    augmentations: dict[Name, Augmentation] = Field({}, max_length=MOST_CORPORA)
    """Changed copies of corpora, by name. Each is a source and a corpus."""
    real: RealSettings = Field(default_factory=RealSettings)
    models: Models
    """The models by name. A name other than `chronos`, `moirai` or `scout` needs `extends`."""
    own_models: dict[Name, OwnSettings] = Field(default_factory=dict)
    """Your own models by name."""
    search: SearchSettings | None = None
    benchmark: BenchmarkSettings = Field(default_factory=BenchmarkSettings)
    benchmarks: dict[Name, BenchmarkSettings | None] = Field({}, max_length=MOST_BENCHMARKS)
    """Further benchmarks by name, each with the keys of `benchmark` and a report of its own."""
    analysis: AnalysisSettings = Field(default_factory=AnalysisSettings)
    crosscheck: CrosscheckSettings = Field(default_factory=CrosscheckSettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        _require_new("own_generators", self.own_generators, (*papers_generators(), "real"))
        taken = (*papers_generators(), "real", "mixed11", *self.own_generators, *self.corpora)
        _require_new("augmentations", self.augmentations, taken)
        for name in self.augmentations:
            self.catalogue.source(name)
        _require_new("own_models", self.own_models, UPSTREAM_MODELS)
        _require_known("train_on", "corpus", self.train_on, self.shares)
        _require_known("train_models", "model", self.train_models, self._defined_models)
        if not self.model_names:
            raise MixpickError("models: the study has no model")
        for name in self.model_names:
            self._check_model(name)
        for question in self.questions:
            pair = question.corpus, question.against
            _require_known("questions", "corpus", pair, self.shares)
            _require_known("questions", "model", filter(None, [question.model]), self.model_names)
            if question.corpus == question.against:
                raise MixpickError(f"questions: {question.corpus} is set against itself")
        for benchmark in self.all_benchmarks.values():
            _require_new("benchmark.references", benchmark.references, self.corpus_names)
        if self.search:
            _require_known("search.over", "source or corpus", self.search.over, self.shares)
            if self.search.model:
                _require_known("search.model", "model", [self.search.model], self._defined_models)
                self._check_model(self.search.model)
            _require_new("search.goals", self.learned, self.shares)
            self.search.require_tasks(self.benchmark.selected())
        _require_known("crosscheck.runs", "run", self.crosscheck.runs, self._upstream_runs)
        if self.shard_count() > MOST_SHARDS:
            raise MixpickError(f"shard_windows: a source may have at most {MOST_SHARDS:,} shards")
        return self

    def _check_model(self, name: str) -> None:
        model, length = self.model(name), self.length_of(name)
        key = f"{'own_models' if name in self.own_models else 'models'}.{name}"
        if name in self.own_models and model.extends:
            raise MixpickError(f"{key}.extends: only the models under `models` can extend another")
        _require_known(f"{key}.train_on", "corpus", model.train_on, self.shares)
        for setting, points in model.window_needs().items():
            if points > length:
                raise MixpickError(
                    f"{key}.{setting} is {points}, "
                    f"which is longer than the window (length: {length})"
                )
        try:
            model.training.require_step_fits(length)
        except MixpickError as error:
            raise MixpickError(f"{key}.{error}") from None

    @cached_property
    def catalogue(self) -> Catalogue:
        """Every source, and every corpus that is known before any job runs."""
        _require_new("leave_one_out", self.left_out.values(), self.corpora)
        reduced = {name: self._mixed11 | {part: 0} for part, name in self.left_out.items()}
        ranges_of, corpora = partial(getattr, self.generators), self.corpora | reduced
        return Catalogue(ranges_of, self.own_generators, corpora, self.augmentations)

    @property
    def _mixed11(self) -> dict[str, float]:
        return self.corpora.get("mixed11", dict.fromkeys(papers_generators(), 1))

    @cached_property
    def left_out(self) -> dict[str, str]:
        """For each part of `mixed11`, the name of the corpus that lacks it."""
        if not self.leave_one_out:
            return {}
        parts = [part for part, weight in self._mixed11.items() if weight]
        if len(parts) < 2:
            raise MixpickError("leave_one_out: corpora.mixed11 must have at least two parts")
        return {part: f"without-{part}" for part in parts}

    @property
    def shares(self) -> dict[str, dict[str, Fraction]]:
        """Each source's share of each corpus."""
        return self.catalogue.shares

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
    def _usual_corpora(self) -> tuple[str, ...]:
        """What a later release brings joins no study unasked."""
        made = self.corpora | {name: each.of for name, each in self.augmentations.items()}
        holds_mixed11 = "mixed11" in {*made, *(part for parts in made.values() for part in parts)}
        sources = (*papers_generators(), *self.own_generators, "real")
        return (*sources, *["mixed11"] * holds_mixed11, *made)

    @cached_property
    def asked(self) -> list[tuple[str, str, str]]:
        """The questions, each once, as a model and its two corpora."""
        every = {
            (model, frozenset((each.corpus, each.against))): (model, each.corpus, each.against)
            for each in self.questions
            for model in ([each.model] if each.model else self.model_names)
        }
        return list(every.values())

    def _in_question(self, model: str) -> list[str]:
        return [corpus for owner, *pair in self.asked if owner == model for corpus in pair]

    def corpora_of(self, model: str) -> tuple[str, ...]:
        """What it is trained on. Asking for a comparison brings in the corpora that it needs."""
        learned = (name for name, (owner, _) in self.learned.items() if owner == model)
        if compared := [*self.left_out.values(), *learned]:
            compared.insert(0, "mixed11")
        chosen = self.model(model).train_on or self.train_on or self._usual_corpora
        return tuple(dict.fromkeys([*chosen, *compared, *self._in_question(model)]))

    @cached_property
    def corpus_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(x for model in self.model_names for x in self.corpora_of(model)))

    def seeds_of(self, model: str, corpus: str) -> tuple[int, ...]:
        catalogue = self.catalogue
        is_source = corpus in catalogue.source_names and corpus not in catalogue.augmentations
        if is_source and corpus != "real" and corpus not in self._in_question(model):
            return self.model(model).generator_seeds or self.generator_seeds
        return self.model(model).seeds or self.seeds

    def length_of(self, model: str) -> int:
        return self.model(model).length or self.length

    @cached_property
    def real_datasets(self) -> dict[str, str | None]:
        """Those of the real pool that no benchmark holds, with their domains."""
        benchmarks = self.all_benchmarks.values()
        return self.real.datasets({x for each in benchmarks for x in each.kind.held_out_names()})

    @cached_property
    def all_benchmarks(self) -> dict[str | None, BenchmarkSettings]:
        """The main one under None, and the others under their names."""
        return {None: self.benchmark, **{name: x for name, x in self.benchmarks.items() if x}}

    @property
    def _defined_models(self) -> dict[str, ModelSettings]:
        return {**self.models, **self.own_models}

    @property
    def model_names(self) -> tuple[str, ...]:
        return self.train_models or tuple(self._defined_models)

    def model(self, name: str) -> ModelSettings:
        return self._defined_models[name]

    def kind_of(self, name: str) -> str:
        return kind_of(self.model(name))

    @cached_property
    def runs(self) -> list[Run]:
        every = (
            Run(model, corpus, seed)
            for model in self.model_names
            for corpus in self.corpora_of(model)
            for seed in self.seeds_of(model, corpus)
        )
        if len(runs := list(islice(every, MOST_RUNS + 1))) > MOST_RUNS:
            raise MixpickError(f"a study may have {MOST_RUNS:,} runs: list fewer seeds or corpora")
        return runs

    @property
    def _upstream_runs(self) -> dict[str, Run]:
        models = {name for name in self.model_names if self.kind_of(name) in UPSTREAM_MODELS}
        return {run.path: run for run in self.runs if run.model in models}

    @property
    def crosschecked_runs(self) -> list[Run]:
        runs = self._upstream_runs
        if self.crosscheck.runs:
            return [runs[path] for path in self.crosscheck.runs]
        return list({run.model: run for run in runs.values()}.values())

    def counts(self, corpus: str) -> dict[str, int]:
        """The windows of each source that a corpus holds or, if yet to be learned, may hold."""
        if self.search and corpus in self.learned:
            return self.most_windows(self.search.over, self.windows)
        counts = apportion(self.shares[corpus], self.windows)
        return {source: counts[source] for source in sorted(counts) if counts[source]}

    def most_windows(self, corpora: Iterable[str], windows: int) -> dict[str, int]:
        """The windows of each source that some mixture of `corpora` may hold."""
        return dict.fromkeys(sorted({x for name in corpora for x in self.shares[name]}), windows)

    def proxy_model(self, model: str) -> str:
        """The model whose short runs find the learned corpora of `model`."""
        return (self.search and self.search.model) or model

    @cached_property
    def windows_in_use(self) -> dict[tuple[str, int], int]:
        """For each source and length that some run trains on, the most windows that any takes."""
        most: dict[tuple[str, int], int] = {}
        for corpus, length in {(run.corpus, self.length_of(run.model)) for run in self.runs}:
            for source, count in self.counts(corpus).items():
                most[source, length] = max(count, most.get((source, length), 0))
        return dict(sorted(most.items()))

    def shard_count(self, windows: int | None = None) -> int:
        """The number of shards that hold a source's first `windows`, by default all."""
        return -(-min(windows or self.windows, self.windows) // self.shard_windows)

    def shard_rows(self, shard: int) -> range:
        return range(self.windows)[shard * self.shard_windows :][: self.shard_windows]

    def drawn_rows(self, source: str, shard: int, length: int) -> range:
        """The rows of a shard that are drawn. Most sources of a mixture such as `mixplus` give a
        few percent of it, so their last shard ends early, at a size that studies can share."""
        rows = self.shard_rows(shard)
        if self.search or (source, length) not in self._drawn_in_part:
            return rows
        wanted = max(self.windows_in_use[source, length] - rows.start, _SHORTEST_SHARD)
        return rows[: 2 ** (wanted - 1).bit_length()]

    @cached_property
    def _drawn_in_part(self) -> set[tuple[str, int]]:
        """A corpus of the paper's sources and the user's has whole shards, as in release 0.1.0."""
        whole: set[str] = set()
        usual = {*papers_generators(), *self.own_generators, "real"}
        for corpus in self.corpus_names:
            whole |= set(counts) if (counts := self.counts(corpus)).keys() <= usual else set()
        taken_whole = {(source, self.length) for source in whole}
        return {(x, length) for x, length in self.windows_in_use if x != "real"} - taken_whole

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
            "kinds": {name: self.kind_of(name) for name in self.model_names},
            "lengths": {x: n for x in self.model_names if (n := self.length_of(x)) != self.length},
            "benchmarks": {name: x.plain() for name, x in self.all_benchmarks.items() if name},
            "references": {
                name or "": list(x.scored_references) for name, x in self.all_benchmarks.items()
            },
            "augmented": {
                source: float(self.catalogue.source(source).real_share)
                for source, _ in self.windows_in_use
                if source in self.catalogue.augmentations
            },
            "questions": self.asked,
            "left_out": self.left_out,
            "learned": {corpus: model for corpus, (model, _) in self.learned.items()},
            "runs": [run._asdict() for run in self.runs],
        }
