"""The mixtures that the proxies train on."""

from collections.abc import Mapping

import numpy as np

_CONCENTRATIONS = (0.15, 0.3, 0.6, 2.0)


def proxy_weights(prior: Mapping[str, float], seed: int, index: int) -> dict[str, float]:
    """A Dirichlet draw around `prior`. Sparse ones tell parts apart, and even ones show what mixing
    gains."""
    concentration = _CONCENTRATIONS[index % len(_CONCENTRATIONS)] * len(prior)
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))
    weights = rng.dirichlet(concentration * np.array(list(prior.values())))
    return dict(zip(prior, weights.round(4).tolist(), strict=True))
