"""An endless torch dataset that draws its windows on the fly."""

import itertools
import os
from collections.abc import Iterator
from typing import Any

import torch
from torch import distributed
from torch.utils.data import IterableDataset, get_worker_info

from mixpick.errors import MixpickError
from mixpick.generators.catalogue import Mixture
from mixpick.generators.memory import require_memory
from mixpick.generators.sampling import MAX_INDEX, Changes, open_sampler, whole_number


class WindowStream(IterableDataset[torch.Tensor]):
    """Float32 batches of shape (batch_size, length), for `DataLoader(stream, batch_size=None)`.

    At each step the ranks share out the next `batch_size * world_size` windows of the sequence that
    `mixpick.generate` draws, whatever the number of workers. To resume, pass `position(steps)` as
    `start`; the numbers of ranks and workers and the batch size may then differ.

    `rank` and `world_size` default to those of `torch.distributed`, or else to the variables RANK
    and WORLD_SIZE. The other arguments are those of `mixpick.generate`.
    """

    def __init__(
        self,
        name: Mixture,
        batch_size: int,
        *,
        length: int | None = None,
        seed: int | None = None,
        start: int = 0,
        preset: str | None = None,
        settings: Changes | None = None,
        study: Any = None,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        self._sampler = open_sampler(name, length, seed, preset, settings, study)
        self.batch_size = whole_number("batch_size", batch_size, 1, MAX_INDEX)
        require_memory(self.batch_size, self._sampler.length)
        self.start = whole_number("start", start, 0, MAX_INDEX)
        self._place: tuple[int, int] | None = None
        if (rank is None) != (world_size is None):
            raise MixpickError("give both rank and world_size, or neither")
        if world_size is not None:
            world_size = whole_number("world_size", world_size, 1, MAX_INDEX)
            self._place = whole_number("rank", rank, 0, world_size - 1), world_size

    def position(self, steps: int) -> int:
        """The index of the first unused window, once every rank has taken `steps` batches."""
        return self.start + steps * self.batch_size * self._rank_and_world_size()[1]

    def __iter__(self) -> Iterator[torch.Tensor]:
        worker = get_worker_info()
        offset = self._rank_and_world_size()[0] * self.batch_size
        for step in itertools.count(worker.id, worker.num_workers) if worker else itertools.count():
            windows = self._sampler.draw(self.position(step) + offset, self.batch_size, threads=1)
            yield torch.from_numpy(windows)

    def __getstate__(self) -> dict[str, object]:
        # A spawned worker belongs to no process group, so it has to be told its rank.
        return self.__dict__ | {"_place": self._place or _place_in_process_group()}

    def _rank_and_world_size(self) -> tuple[int, int]:
        # Looked up late, since trainers often start the process group after making the dataset.
        return self._place or _place_in_process_group() or _place_from_launcher()


def _place_in_process_group() -> tuple[int, int] | None:
    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return None


def _place_from_launcher() -> tuple[int, int]:
    rank, world_size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    if not 0 <= rank < world_size:  # The ranks would repeat each other's windows.
        raise MixpickError(f"RANK is {rank}, but WORLD_SIZE is {world_size}: set both")
    return rank, world_size
