"""What each step sees. It depends on the seed and the step number alone."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from mixpick.corpus.manifest import Corpus
from mixpick.models.batching import map_tensors
from mixpick.models.devices import working_memory
from mixpick.models.trainee import Trainee

_ORDER, _EXAMPLES, _DROPOUT = range(3)
_SPARE_STEPS, _MOST_CUTTERS = 3, 16

Parts = Sequence[Any]


def _stream(seed: int, purpose: int, index: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, index)))


@lru_cache(maxsize=2)
def _order(seed: int, epoch: int, windows: int) -> np.ndarray:
    return _stream(seed, _ORDER, epoch).permutation(windows)


def rows_of_step(seed: int, step: int, batch: int, windows: int) -> np.ndarray:
    """The step's windows. Each pass over the corpus visits all of them once, in a new order."""
    start, stop = step * batch, (step + 1) * batch
    return np.concatenate(
        [
            _order(seed, epoch, windows)[max(0, start - epoch * windows) : stop - epoch * windows]
            for epoch in range(start // windows, -(-stop // windows))
        ]
    )


def seed_dropout(seed: int, step: int, device: torch.device) -> None:
    """Seed torch for this step, so that a checkpoint needs no random state."""
    value = int(_stream(seed, _DROPOUT, step).integers(2**63))
    if device.type == "cuda":
        torch.cuda.manual_seed(value)
    else:
        torch.default_generator.manual_seed(value)


def cutters(trainee: Trainee) -> int:
    """How many threads cut a GPU's batches. One of the job's cores is left to drive the card."""
    if not getattr(trainee, "cuts_in_threads", False):
        return 1
    return max(1, min(torch.get_num_threads() - 1, _MOST_CUTTERS))


def made_ahead(make: Callable[[int], Parts], steps: range, threads: int = 1) -> Iterator[Parts]:
    """`map(make, steps)`, with the next few steps made on `threads` meanwhile."""
    lead, pool = threads + _SPARE_STEPS, ThreadPoolExecutor(threads)
    try:
        ahead = deque(pool.submit(make, step) for step in steps[:lead])
        for step in steps:
            if step + lead in steps:
                ahead.append(pool.submit(make, step + lead))
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def batches(
    trainee: Trainee, corpus: Corpus, seed: int, batch: int, steps: range, device: torch.device
) -> Iterator[Parts]:
    """The parts of each step, on the device. For a GPU they are cut ahead, on threads."""
    memory = working_memory(device)

    def cut(step: int) -> Parts:
        windows = corpus.read(rows_of_step(seed, step, batch, len(corpus)))
        return trainee.cut(windows, _stream(seed, _EXAMPLES, step), memory)

    if device.type == "cpu":
        yield from map(cut, steps)
        return

    def cut_and_pin(step: int) -> Parts:
        return map_tensors(torch.Tensor.pin_memory, tuple(cut(step)))

    for parts in made_ahead(cut_and_pin, steps, cutters(trainee)):
        yield map_tensors(lambda tensor: tensor.to(device, non_blocking=True), parts)
