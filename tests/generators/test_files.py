import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from pyarrow import parquet

import mixpick
from mixpick.corpus import synthetic
from mixpick.corpus.shards import open_shard
from mixpick.corpus.synthetic import write_generated
from mixpick.errors import MixpickError
from mixpick.generators.sampling import Sampler

READERS = {
    ".arrow": lambda path: np.concatenate(open_shard(path).blocks),
    ".parquet": lambda path: np.array(parquet.read_table(path)["target"].to_pylist(), np.float32),
    ".npy": np.load,
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(synthetic, "_POINTS_PER_BLOCK", 2**14)


@pytest.mark.parametrize("suffix", READERS)
def test_a_file_of_several_blocks_holds_what_generate_returns(tmp_path, suffix):
    options = {"length": 100, "seed": 7, "start": 13, "preset": "released"}
    write_generated(tmp_path / f"windows{suffix}", {"ets": 2, "tsi": 1}, 400, **options)
    found = READERS[suffix](tmp_path / f"windows{suffix}")
    np.testing.assert_array_equal(
        found, mixpick.generate({"ets": 2, "tsi": 1}, 400, **options), strict=True
    )


def test_a_shards_recipe_draws_it_again(tmp_path):
    changes = {"ets": {"alpha": 0.2}}
    write_generated(tmp_path / "a.arrow", "ets", 9, start=3, preset="released", settings=changes)
    shard = open_shard(tmp_path / "a.arrow")
    assert shard.recipe.pop("code") == ""
    np.testing.assert_array_equal(shard.blocks[0], mixpick.generate(count=9, **shard.recipe))


@pytest.mark.parametrize("suffix", READERS)
def test_memory_does_not_grow_with_the_count(tmp_path, suffix):
    write_generated(tmp_path / f"warm{suffix}", "waveform", 1)
    tracemalloc.start()
    write_generated(tmp_path / f"large{suffix}", "waveform", 2000, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 1024 * 4 / 10


@pytest.mark.parametrize("suffix", READERS)
def test_an_interrupted_write_keeps_the_old_file_and_leaves_nothing(tmp_path, monkeypatch, suffix):
    path, draw = tmp_path / f"windows{suffix}", Sampler.draw
    path.write_bytes(b"old")

    def interrupt_second_block(self, start, count, threads):
        if start:
            raise KeyboardInterrupt
        return draw(self, start, count, threads)

    monkeypatch.setattr(Sampler, "draw", interrupt_second_block)
    with pytest.raises(KeyboardInterrupt):
        write_generated(path, "ets", 100)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize(
    ("file", "count", "message"),
    [
        ("a.csv", 1, "must end in .arrow"),
        ("a.npy", 0, "count must"),
        ("a.npy", 10**15, "GB are free"),
    ],
)
def test_a_write_that_cannot_succeed_is_refused_at_once(tmp_path, file, count, message):
    with pytest.raises(MixpickError, match=message):
        write_generated(tmp_path / "new" / file, "ets", count)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("length", [16, 1024])
def test_a_file_one_byte_larger_than_the_disk_is_refused(tmp_path, monkeypatch, suffix, length):
    monkeypatch.setattr(synthetic, "_POINTS_PER_BLOCK", 2**22)
    write_generated(tmp_path / f"first{suffix}", "ets", 5000, length=length)
    free = (tmp_path / f"first{suffix}").stat().st_size - 1
    disk = SimpleNamespace(total=10**12, free=free)
    monkeypatch.setattr("shutil.disk_usage", lambda folder: disk)
    with pytest.raises(MixpickError, match="GB are free"):
        write_generated(tmp_path / f"second{suffix}", "ets", 5000, length=length)
    disk.free = 1.2 * free
    write_generated(tmp_path / f"second{suffix}", "ets", 5000, length=length)


def test_a_shard_of_a_users_generator_must_fit_the_disk_too(tmp_path):
    with pytest.raises(MixpickError, match="GB are free"):
        write_generated(tmp_path / "a.arrow", lambda rng, length: rng.random(length), 10**15)


@pytest.mark.parametrize("length", [15, 16_385])
def test_a_length_beyond_the_limits_writes_nothing(tmp_path, length):
    with pytest.raises(MixpickError, match="length must be from 16 to 16,384"):
        write_generated(tmp_path / "a.npy", "ets", 1, length=length)
    assert not list(tmp_path.iterdir())
