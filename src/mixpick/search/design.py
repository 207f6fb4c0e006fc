"""The mixtures that the proxies train on."""

from collections.abc import Sequence

import numpy as np

_CONCENTRATIONS = (0.15, 0.3, 0.6, 2.0)


def proxy_weights(generators: Sequence[str], seed: int, index: int) -> dict[str, float]:
    """A Dirichlet draw. Sparse ones tell generators apart, and even ones show what mixing gains."""
    concentration = _CONCENTRATIONS[index % len(_CONCENTRATIONS)]
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))
    weights = rng.dirichlet(np.full(len(generators), concentration))
    return dict(zip(sorted(generators), weights.round(4).tolist(), strict=True))
