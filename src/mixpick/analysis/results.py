"""What the analysis works on: the normalised scores of runs, and what each run was given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixpick.benchmark.leaderboard import CRPS, MASE

METRICS = {"CRPS": CRPS, "MASE": MASE}
REAL = "real"
EVEN_MIXTURE = "mixed11"
BASELINE = "seasonal naive"
ALL_TASKS = slice(None)
_TERMS = ("short", "medium", "long")


class Unavailable(Exception):
    """A table or figure does not follow from these results. The message says what it needs."""


class Kind(StrEnum):
    GENERATOR = "one generator"
    MIXTURE = "mixture of generators"
    BLEND = "real and synthetic"
    REAL = "real only"


@dataclass(frozen=True)
class Composition:
    """What a corpus is made of."""

    shares: Mapping[str, float]
    counts: Mapping[str, int] = field(default_factory=dict)
    """Windows of each source, where a manifest gives them."""
    augmented: Mapping[str, float] = field(default_factory=dict)
    """The share of real data in each of the study's augmentations."""

    def _real_in(self, source: str) -> float:
        return self.augmented.get(source, float(source == REAL))

    @property
    def real_share(self) -> float:
        return sum(share * self._real_in(source) for source, share in self.shares.items())

    @property
    def generators(self) -> tuple[str, ...]:
        """The sources that are at least partly synthetic."""
        return tuple(sorted(source for source in self.shares if self._real_in(source) < 1))

    @cached_property
    def kind(self) -> Kind:
        if self.real_share:
            return Kind.BLEND if self.generators else Kind.REAL
        is_one = len(self.shares) == 1 and not self.shares.keys() & self.augmented
        return Kind.GENERATOR if is_one else Kind.MIXTURE


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """One model, trained on one corpus with one seed."""

    model: str
    corpus: str
    seed: int
    scores: pd.DataFrame
    """CRPS and MASE over seasonal naive's, by task, in the row order of the run's file."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """Its `training.json`."""
    evaluation: Mapping[str, Any] = field(default_factory=dict)
    """Its `evaluation.json`."""
    budget: Mapping[str, Any] = field(default_factory=dict)
    """Everything that two runs of one model must share for their comparison to be fair."""

    def parts(self, metric: str) -> np.ndarray | None:
        """On a benchmark of one task, the shares of its error by series and by test window."""
        parts = self.evaluation.get("parts")
        return np.array(parts[metric]) if parts else None


@dataclass(frozen=True)
class Learned:
    """A mixture that the search proposed for one model."""

    model: str
    goal: Mapping[str, Sequence[str] | None]
    """The `domains` and `terms` that it was chosen for, where None is all."""
    proposal: Mapping[str, Any]


@dataclass(frozen=True)
class Provenance:
    """What a study's results were made from. Paths are relative to its folder."""

    keys: Mapping[str, str]
    """The key of each source's shards, run and file of scores, by path."""
    edited: Mapping[str, Sequence[str]]
    """For each component that differs from the release, the modules that were edited."""
    harmless: Sequence[str]
    """The components whose edit was declared harmless."""
    unverified: Mapping[str, str]
    """By path, why a result that was taken over from release 0.1.0 cannot be vouched for."""


@dataclass(frozen=True, eq=False)
class Results:
    """A study's runs and their scores on one benchmark. `load_results` reads it.

    A score is an error over seasonal naive's, so lower is better and 1 is no better. `metric` is
    "CRPS" or "MASE". Models may differ in their corpora and seeds: `trained` and `runs_of` say
    what each has. `ranked` and `score` give the headline numbers, and `runs` those of each task.
    Read `cautions` before comparing any.
    """

    name: str
    """The study's."""
    tasks: pd.DataFrame
    """The `dataset`, `term` and `domain` of each task."""
    corpora: Mapping[str, Composition]
    """Those that any model was trained on, from the largest share of real data."""
    runs: Sequence[ScoredRun]
    cautions: Sequence[str] = ()
    """Caveats to read before trusting any comparison. Every table shows them."""
    blend_note: str | None = None
    """What a reader must know about the names of the blends."""
    scale_note: str | None = None
    """For a small study, what is known of its ranking at full size. It is among the `cautions`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    audit: Mapping[str, Any] | None = None
    """How the real reference was sampled."""
    audit_length: int | None = None
    """The window length that `audit` describes. None is the study's own."""
    baseline: Mapping[str, Any] = field(default_factory=dict)
    """The record of seasonal naive's evaluation."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """For each part of `EVEN_MIXTURE`, the corpus that lacks it."""
    learned: Mapping[str, Learned] = field(default_factory=dict)
    """The corpora that the search proposed."""
    benchmark: str | None = None
    """The further benchmark that the scores are from. None is the main one."""
    benchmarks: Sequence[str] = ()
    """The names of all the study's further benchmarks."""
    kinds: Mapping[str, str] = field(default_factory=dict)
    """The built-in model that each model is a size of, or "own" for a user's."""
    lengths: Mapping[str, int] = field(default_factory=dict)
    """The window length of each model that does not have the study's."""
    provenance: Provenance | None = None
    """None for a study of release 0.1.0."""
    references: Mapping[str, ScoredRun] = field(default_factory=dict)
    """By name, the scores of the forecasters that the study did not train."""
    questions: Sequence[tuple[str, str, str]] = ()
    """Each as a model, a corpus, and the corpus that it is set against."""
    unit: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    """Seasonal naive's own CRPS and MASE on each of `tasks`."""

    @cached_property
    def fixed(self) -> "Results":
        """Without the corpora that leaving out and the search add, for which the paper's tables
        have no place."""
        added = {*self.left_out.values(), *self.learned}
        return replace(
            self,
            corpora={name: each for name, each in self.corpora.items() if name not in added},
            runs=[run for run in self.runs if run.corpus not in added],
            left_out={},
            learned={},
        )

    @cached_property
    def _by_condition(self) -> dict[tuple[str, str], list[ScoredRun]]:
        grouped: dict[tuple[str, str], list[ScoredRun]] = {}
        for run in sorted(self.runs, key=lambda run: run.seed):
            grouped.setdefault((run.model, run.corpus), []).append(run)
        return grouped

    @cached_property
    def _log_scores(self) -> dict[tuple[str, str], np.ndarray]:
        return {
            condition: np.log([run.scores.reindex(self.tasks.index).to_numpy() for run in runs])
            for condition, runs in self._by_condition.items()
        }

    @cached_property
    def models(self) -> list[str]:
        """Their names, in the order of the tables."""
        return list(dict.fromkeys(run.model for run in self.runs))

    @property
    def lengths_in_use(self) -> list[int | None]:
        """The models' window lengths. None is the study's own, and comes first."""
        return sorted({self.lengths.get(model) for model in self.models}, key=lambda x: x or 0)

    @cached_property
    def terms(self) -> list[str]:
        """The horizons of the tasks, from short to long."""
        present = set(self.tasks["term"])
        return [term for term in _TERMS if term in present] + sorted(present - set(_TERMS))

    @cached_property
    def all_references(self) -> dict[str, ScoredRun]:
        """Seasonal naive, and the `references`."""
        ones = pd.DataFrame(1.0, self.tasks.index, list(METRICS))
        return {BASELINE: ScoredRun(BASELINE, "", 0, ones, {}, self.baseline), **self.references}

    def reference_logs(self, name: str, metric: str) -> np.ndarray:
        return np.log(self.all_references[name].scores[metric].reindex(self.tasks.index).to_numpy())

    def reference_score(self, name: str, metric: str = "CRPS") -> float:
        """A reference's geometric mean over the tasks."""
        return float(np.exp(self.reference_logs(name, metric).mean()))

    def has(self, model: str, corpus: str) -> bool:
        return (model, corpus) in self._by_condition

    def trained(self, model: str, *kinds: Kind) -> list[str]:
        """The corpora that `model` was trained on, of any kind unless some are given."""
        return [
            name
            for name, composition in self.corpora.items()
            if self.has(model, name) and (not kinds or composition.kind in kinds)
        ]

    def sweep(self, model: str) -> list[str]:
        """The blends and their two ends, from all real to all synthetic."""
        blended = {self.corpora[name].generators for name in self.trained(model, Kind.BLEND)}
        singles = self.trained(model, Kind.GENERATOR)
        return [
            *self.trained(model, Kind.REAL),
            *self.trained(model, Kind.BLEND),
            *self.trained(model, Kind.MIXTURE),
            *(name for name in singles if self.corpora[name].generators in blended),
        ]

    def runs_of(self, model: str, corpus: str) -> list[ScoredRun]:
        """The runs on one corpus, by ascending seed."""
        return self._by_condition[model, corpus]

    def log_scores(self, model: str, corpus: str, metric: str) -> np.ndarray:
        """Logarithms of shape (seeds, tasks), in the order of `tasks`."""
        return self._log_scores[model, corpus][:, :, list(METRICS).index(metric)]

    def seed_scores(
        self, model: str, corpus: str, metric: str, tasks: np.ndarray | slice = ALL_TASKS
    ) -> np.ndarray:
        """The geometric mean over `tasks` (a mask), for each seed."""
        return np.exp(self.log_scores(model, corpus, metric)[:, tasks].mean(axis=1))

    def score(
        self, model: str, corpus: str, metric: str = "CRPS", tasks: np.ndarray | slice = ALL_TASKS
    ) -> float:
        """The paper's headline score: the geometric mean over tasks, averaged over seeds."""
        return float(self.seed_scores(model, corpus, metric, tasks).mean())

    def ranked(self, model: str, metric: str = "CRPS") -> list[str]:
        """The corpora, from the lowest score."""
        return sorted(self.trained(model), key=lambda corpus: self.score(model, corpus, metric))

    def tasks_in(self, domain: str, term: str) -> np.ndarray:
        """A mask of `tasks`, as `score` takes it."""
        return ((self.tasks["domain"] == domain) & (self.tasks["term"] == term)).to_numpy()
