"""The series of the check. They come from NumPy, since the generators would have to be compiled."""

from pathlib import Path

import numpy as np

from mixpick.check.subject import SEED
from mixpick.corpus.manifest import Corpus, write_manifest
from mixpick.corpus.shards import write_shard

_WINDOWS = 1024


def ramps(count: int, length: int) -> np.ndarray:
    """Steep trends with a season and noise, of shape (count, length).

    Their future lies far from their past. A target close to the mean of Moirai's narrow normal
    gives a huge gradient that any rounding changes, and two devices could then not be compared.
    """
    rng, time = np.random.default_rng(SEED), np.arange(length)
    season = np.sin(2 * np.pi * time / rng.integers(4, 25, (count, 1)))
    values = time + season + rng.normal(0, 0.3, (count, length))
    return (values * rng.normal(size=(count, 1))).astype(np.float32)


def ramp_corpus(folder: Path, length: int) -> Corpus:
    shard, manifest = folder / "ramps.arrow", folder / "ramps.json"
    write_shard(shard, [ramps(_WINDOWS, length)], length, {"name": "ramps"})
    write_manifest(manifest, {"ramps": _WINDOWS}, {"ramps": [shard]})
    return Corpus(manifest)


def awkward_contexts(length: int) -> dict[str, np.ndarray]:
    """In one batch, the short ones begin with long runs of masked tokens."""
    (full,), time = ramps(1, length), np.arange(length)
    return {
        "a full context": full,
        "a short context": full[:9],
        "a single point": full[-1:],
        "a context that is nearly all missing": np.where(time % (length - 1) < 2, full, np.nan),
        "a context with many gaps": np.where(time % 3 == 1, np.nan, full),
        "a context with nothing observed": np.full(length, np.nan),
        "a constant context": np.full(length, 7.0),
        "a context of huge values": full * 1e12,
    }
