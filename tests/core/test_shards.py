import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from mixpick.corpus.manifest import Corpus, source_counts, write_manifest
from mixpick.corpus.shards import open_shard, write_shard
from mixpick.errors import MixpickError

WINDOWS = np.arange(160, dtype=np.float32).reshape(10, 16)


@pytest.fixture
def shard(tmp_path):
    path = tmp_path / "a.arrow"
    write_shard(path, np.split(WINDOWS, [3, 3, 7]), 16, {"seed": 1})
    return path


def test_rows_are_read_across_record_batches_shards_and_sources(shard, tmp_path):
    write_shard(tmp_path / "empty.arrow", [], 16, {})
    write_shard(tmp_path / "b.arrow", [-WINDOWS], 16, {})
    shards = {"a": [tmp_path / "empty.arrow", shard, shard], "b": [tmp_path / "b.arrow"]}
    write_manifest(tmp_path / "corpora/mix.json", {"b": 2, "a": 15}, shards)
    corpus = Corpus(tmp_path / "corpora/mix.json")
    rows = np.random.default_rng(0).integers(17, size=200)
    assert len(corpus) == 17
    assert source_counts(tmp_path / "corpora/mix.json") == {"a": 15, "b": 2}
    np.testing.assert_array_equal(
        corpus.read(rows), np.vstack([WINDOWS, WINDOWS[:5], -WINDOWS[:2]])[rows]
    )


def test_a_shard_of_three_batches_and_an_empty_one_hold_what_was_written(shard):
    assert pa.ipc.open_file(shard).num_record_batches == 4  # One of them is empty.
    assert len(open_shard(shard)) == 10
    np.testing.assert_array_equal(np.vstack(open_shard(shard).blocks), WINDOWS, strict=True)
    write_shard(shard, [], 16, {})
    assert (len(open_shard(shard)), open_shard(shard).length) == (0, 16)


def test_gluonts_reads_a_shard_as_it_is(shard):
    from gluonts.dataset.common import FileDataset

    np.testing.assert_array_equal(
        [entry["target"] for entry in FileDataset(shard, freq="h")], WINDOWS
    )


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(shard):
    def blocks():
        yield -WINDOWS
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_shard(shard, blocks(), 16, {})
    assert list(shard.parent.iterdir()) == [shard]
    np.testing.assert_array_equal(np.vstack(open_shard(shard).blocks), WINDOWS)


def test_too_few_windows_and_a_replaced_shard_are_refused(shard, tmp_path):
    with pytest.raises(MixpickError, match="needs 11 windows of a, but its shards hold 10"):
        write_manifest(tmp_path / "mix.json", {"a": 11}, {"a": [shard]})
    write_manifest(tmp_path / "mix.json", {"a": 10}, {"a": [shard]})
    write_shard(shard, [WINDOWS], 16, {"seed": 2})
    with pytest.raises(MixpickError, match="has changed since"):
        Corpus(tmp_path / "mix.json")


def test_a_truncated_or_foreign_file_is_named(shard):
    shard.write_bytes(shard.read_bytes()[:-20])
    with pytest.raises(MixpickError, match=r"cannot read the shard .*a\.arrow"):
        open_shard(shard)
    table = pa.table({"target": [1.0]})
    with pa.ipc.new_file(shard, table.schema) as writer:
        writer.write_table(table)
    with pytest.raises(MixpickError, match="not a shard written by mixpick"):
        open_shard(shard)
    parquet.write_table(table, shard)
    with pytest.raises(MixpickError, match=r"cannot read the shard .*a\.arrow"):
        open_shard(shard)
