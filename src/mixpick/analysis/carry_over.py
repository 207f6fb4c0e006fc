"""How well a study ranks the paper's synthetic corpora as the authors' full-size runs do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from mixpick.analysis.cautions import SMALL_SCALE
from mixpick.analysis.intervals import LEVEL
from mixpick.analysis.release import MODELS
from mixpick.analysis.results import EVEN_MIXTURE, Composition, Results

CLEAR_GAP = 0.05
FEWEST_CORPORA = 6
_REPLICATES, _SEED = 2000, 42


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class CarryOver:
    model: str
    full_size: str
    """The paper's name of the authors' model."""
    scores: dict[str, tuple[float, float]]
    """By corpus, this study's CRPS and the authors'."""
    correlation: Estimate
    """Spearman's."""
    pairs: int
    """Those whose full-size scores are over `CLEAR_GAP` apart."""
    same_order: Estimate


@cache
def full_size_scores() -> pd.DataFrame:
    """Normalised CRPS on GIFT-Eval's 97 tasks, by corpus and kind of model."""
    path = Path(__file__).with_name("full_size_scores.csv")
    return pd.read_csv(path, comment="#", index_col="corpus")


def carry_over(results: Results) -> list[CarryOver]:
    found = []
    for model, kind, names, theirs in _matches(results):
        ours = np.array([results.score(model, name) for name in names])
        resampled, drawn = _resampled(results, model, names)
        replicates = _agreement(np.take_along_axis(resampled, drawn, 1), theirs[drawn])
        correlation, same_order = (
            Estimate(
                float(value), *np.nanquantile(each, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
            )
            for value, each in zip(_agreement(ours, theirs), replicates, strict=True)
        )
        scores = dict(zip(names, zip(ours.tolist(), theirs.tolist(), strict=True), strict=True))
        pairs = int(_clearly_lower(theirs).sum())
        found.append(CarryOver(model, MODELS[kind], scores, correlation, pairs, same_order))
    return found


def with_scale_note(results: Results) -> Results:
    """For a small study, the note on what is known of its ranking at full size."""
    note = _measured_note(results) or SMALL_SCALE
    return replace(results, scale_note=note, cautions=[note, *results.cautions])


def _measured_note(results: Results) -> str | None:
    """What was measured, for each model against the full-size one of its kind, or against both."""
    measured: list[str] = []
    for model, kind, names, theirs in _matches(results):
        if results.kinds.get(model) == kind or results.kinds.get(model) not in MODELS:
            correlation, share = _agreement(
                np.array([results.score(model, x) for x in names]), theirs
            )
            pairs = "pairs" if measured else "clearly different pairs of corpora"
            measured.append(
                f"Its {model} has a rank correlation of {correlation:.2f} with {MODELS[kind]}, and "
                f"puts {share:.0%} of the {pairs} in the same order."
            )
    lead = "This is a small-scale study, checked against the paper's full-size runs."
    return " ".join([lead, *measured]) if measured else None


def _matches(results: Results) -> Iterator[tuple[str, str, list[str], np.ndarray]]:
    """Each model with each full-size kind: the corpora that both have, and the latter's scores."""
    scores = full_size_scores()
    for model in results.models if results.kinds else ():
        papers = {_papers_name(results.corpora[name]): name for name in results.trained(model)}
        shared = [name for name in scores.index if name in papers]
        ours = [papers[name] for name in shared]
        if len({results.score(model, name) for name in ours}) >= FEWEST_CORPORA:
            for kind in MODELS:
                yield model, kind, ours, scores.loc[shared, kind].to_numpy()


def _papers_name(corpus: Composition) -> str | None:
    """By what it holds, since a study may give `mixed11` other weights."""
    generators = full_size_scores().index.drop(EVEN_MIXTURE)
    if not set(corpus.shares) <= set(generators):
        return None
    if len(corpus.shares) == 1:
        return next(iter(corpus.shares))
    is_even = len(corpus.shares) == len(generators) and np.ptp(list(corpus.counts.values())) <= 1
    return EVEN_MIXTURE if is_even else None


def _resampled(results: Results, model: str, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each replicate, the corpora's scores on drawn data sets and seeds, and drawn corpora."""
    random = np.random.default_rng(_SEED)
    dataset_of_task, datasets = pd.factorize(results.tasks["dataset"])
    even = np.full(len(datasets), 1 / len(datasets))
    weights = random.multinomial(len(datasets), even, _REPLICATES)[:, dataset_of_task]
    scores = np.empty((_REPLICATES, len(names)))
    for column, name in enumerate(names):
        by_seed = weights @ results.log_scores(model, name, "CRPS").T
        seeds = random.integers(by_seed.shape[1], size=by_seed.shape)
        scores[:, column] = np.take_along_axis(by_seed, seeds, 1).mean(axis=1)
    return scores, random.integers(len(names), size=scores.shape)


def _clearly_lower(scores: np.ndarray) -> np.ndarray:
    return scores[..., :, None] * (1 + CLEAR_GAP) < scores[..., None, :]


def _agreement(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the last axis: the rank correlation, and the share of clear pairs in the same order."""
    # Summed, the signs are twice the mid-ranks less their mean.
    signs = [np.sign(each[..., :, None] - each[..., None, :]) for each in (ours, theirs)]
    x, y = (each.sum(axis=-1) for each in signs)
    clear = _clearly_lower(theirs)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (
            np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y)),
            (clear & (signs[0] < 0)).sum(axis=(-2, -1)) / clear.sum(axis=(-2, -1)),
        )
