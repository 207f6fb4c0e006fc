import pickle
from itertools import islice

import numpy as np
import pytest
from torch import distributed
from torch.utils.data import DataLoader

import mixpick
from mixpick.errors import MixpickError

MIXTURE = {"ets": 1, "sde": 2}


def stream(batch_size=4, **options):
    return mixpick.WindowStream(MIXTURE, batch_size, **{"length": 32} | options)


def take(dataset, steps, workers=0):
    loader = DataLoader(dataset, batch_size=None, num_workers=workers)
    return np.array([batch.numpy() for batch in islice(loader, steps)])


@pytest.fixture
def windows():
    return mixpick.generate(MIXTURE, 60, length=32)


@pytest.mark.parametrize("workers", [0, 2])
def test_ranks_share_out_the_sequence_whatever_the_workers(windows, workers):
    ranks = [take(stream(rank=rank, world_size=3), 5, workers) for rank in range(3)]
    np.testing.assert_array_equal(np.stack(ranks, axis=1).reshape(60, 32), windows, strict=True)


def test_a_stream_resumes_under_another_batch_size_and_number_of_ranks(windows):
    position = stream(start=2, rank=1, world_size=2).position(3)
    resumed = take(stream(5, start=position), 4, workers=2)
    np.testing.assert_array_equal(resumed.reshape(20, 32), windows[26:46])


def test_the_rank_comes_from_the_launchers_variables(windows, monkeypatch):
    dataset = stream()
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    np.testing.assert_array_equal(take(dataset, 2), [windows[4:8], windows[12:16]])


def test_a_rank_without_a_world_size_is_refused(monkeypatch):
    monkeypatch.setenv("RANK", "1")
    monkeypatch.delenv("WORLD_SIZE", raising=False)
    with pytest.raises(MixpickError, match="RANK is 1, but WORLD_SIZE is 1"):
        take(stream(), 1)


def test_a_spawned_worker_keeps_the_rank_of_its_process_group(windows, monkeypatch):
    dataset = stream()
    with monkeypatch.context() as group:
        group.setattr(distributed, "is_initialized", lambda: True)
        group.setattr(distributed, "get_rank", lambda: 2)
        group.setattr(distributed, "get_world_size", lambda: 3)
        sent = pickle.dumps(dataset)
    np.testing.assert_array_equal(take(pickle.loads(sent), 2), [windows[8:12], windows[20:24]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch_size": 0}, "batch_size"),
        ({"batch_size": 10**15}, "do not fit in memory"),
        ({"length": 16_385}, "length must be from 16 to 16,384"),
        ({"rank": 1}, "both rank and world_size"),
        ({"rank": 2, "world_size": 2}, "rank must be from 0 to 1"),
    ],
)
def test_bad_arguments_are_refused_before_any_worker_starts(options, message):
    with pytest.raises(MixpickError, match=message):
        stream(**options)
