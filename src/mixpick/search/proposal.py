"""From the proxies' scores to the mixture that should score best.

The regression is log score = c - sum of gain[j] * sqrt(weight[j]), in which each generator has
diminishing returns. Its best weights are in proportion to the squares of the positive gains.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from mixpick.errors import MixpickError
from mixpick.files import PathLike, read_json, write_json, write_text
from mixpick.weights import apportion

VERSION = 2
FORMAT_VERSION = 1
_PENALTIES = np.logspace(-3, 3, 25)
_DRAWS = 4000


class Fit(NamedTuple):
    gains: np.ndarray
    covariance: np.ndarray
    explained: float
    """The share of the scores' variance that is predicted when each proxy is left out in turn."""


def fit(weights: np.ndarray, scores: np.ndarray, prior: np.ndarray) -> Fit:
    """Ridge regression. It draws the gains to those for which `prior` is best, as far as predicts
    best."""
    count, generators = weights.shape
    roots, expected = np.sqrt(weights), np.sqrt(prior)
    design = -np.column_stack([np.ones(count), roots @ expected, roots])
    to_gains = np.column_stack([np.zeros(generators), expected, np.eye(generators)])
    fits = []
    for penalty in _PENALTIES:
        inverse = np.linalg.pinv(design.T @ design + np.diag([0, 0, *[penalty] * generators]))
        coefficients = inverse @ design.T @ scores
        leverage = np.einsum("ij,jk,ik->i", design, inverse, design)
        residuals = scores - design @ coefficients
        noise = residuals @ residuals / (count - leverage.sum())
        left_out_error = np.mean((residuals / (1 - leverage)) ** 2)
        explained = 1 - left_out_error / max(scores.var(), np.finfo(float).eps)
        fits.append(
            Fit(to_gains @ coefficients, noise * to_gains @ inverse @ to_gains.T, explained)
        )
    return max(fits, key=lambda each: each.explained)


def best_weights(fitted: Fit) -> np.ndarray:
    """The best mixture averaged over the fit's uncertainty, so that noise leads to a broad one."""
    rng = np.random.default_rng(0)
    gains = rng.multivariate_normal(fitted.gains, fitted.covariance, _DRAWS, check_valid="ignore")
    squares = gains.clip(min=0) ** 2
    all_harmful = ~squares.any(axis=1)
    squares[all_harmful] = gains[all_harmful] == gains[all_harmful].max(axis=1, keepdims=True)
    return (squares / squares.sum(axis=1, keepdims=True)).mean(axis=0)


def propose(
    corpus: str,
    proxies: Sequence[PathLike],
    tasks: Collection[str],
    prior: Mapping[str, float],
    pull: float,
    out: PathLike,
) -> None:
    """Write the mixture for `tasks` as JSON, and beside it as a corpus entry in YAML."""
    records = [read_json(path) for path in proxies]
    scored = [task for task in tasks if all(record["crps"].get(task) for record in records)]
    if not scored:
        raise MixpickError(f"{corpus}: none of its tasks has a validation window with a score")
    names, guess = list(prior), np.array(list(prior.values()))
    fitted = fit(
        np.array([[record["weights"][name] for name in names] for record in records]),
        np.log([[record["crps"][task] for task in scored] for record in records]).mean(axis=1),
        guess,
    )
    best = (1 - pull) * best_weights(fitted) + pull * guess
    thousandths = apportion(dict(zip(names, best.tolist(), strict=True)), 1000)
    ranked = sorted(thousandths.items(), key=lambda item: -item[1])
    weights = {name: count / 1000 for name, count in ranked if count}
    gain_over_prior = fitted.gains @ (np.sqrt(best) - np.sqrt(guess))
    proposal = {
        "format": FORMAT_VERSION,
        "weights": weights,
        "proxies": len(records),
        "tasks": scored,
        "explained": fitted.explained,
        "predicted_change": float(np.expm1(-gain_over_prior)),
    }
    write_json(out, proposal)
    # Under another name, so that it can be pasted into the very study that learned it.
    entry = yaml.safe_dump({"corpora": {f"my-{corpus}": weights}}, sort_keys=False)
    write_text(Path(out).with_suffix(".yaml"), entry)
