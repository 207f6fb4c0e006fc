import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from mixpick.digests import folder_digest
from mixpick.errors import MixpickError
from mixpick.series.gluonts_folders import SavedFile, open_dataset

FLOATS = pa.list_(pa.float32())


def stream(path, target, **columns):
    names = {"item_id": list(map(str, range(len(target)))), "freq": ["D"] * len(target)}
    columns = {**names, "target": target, **columns}
    table = pa.table({name: values for name, values in columns.items() if values is not None})
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=2)
    return path


@pytest.mark.parametrize(
    "kind",
    [FLOATS, pa.large_list(pa.float32()), pa.list_(pa.float64()), pa.list_(pa.int64())],
)
def test_univariate_rows_of_any_list_type_with_null_as_nan(tmp_path, kind):
    rows = [[1, 2, 3], [], [4, None], [5], []]
    file = SavedFile(stream(tmp_path / "data.arrow", pa.array(rows, kind)))
    assert file.lengths.tolist() == [3, 0, 2, 1, 0]
    for number, row in enumerate(rows):
        np.testing.assert_array_equal(file.variates(number), np.array([row], np.float32))
    windows = file.read_windows(np.array([2, 0]), np.array([0, 1]), 2)
    np.testing.assert_array_equal(windows, [[4, np.nan], [2, 3]])


@pytest.mark.parametrize("kind", [pa.list_(FLOATS, 2), pa.list_(FLOATS)])
def test_multivariate_rows_across_batches(tmp_path, kind):
    rows = [np.arange(2 * length).reshape(2, length) + 100 * length for length in (3, 1, 4, 2, 5)]
    file = SavedFile(stream(tmp_path / "data.arrow", pa.array([r.tolist() for r in rows], kind)))
    assert file.lengths.tolist() == [3, 1, 4, 2, 5]
    for number, row in enumerate(rows):
        np.testing.assert_array_equal(file.variates(number), row)
    windows = file.read_windows(np.array([4, 2, 3]), np.array([3, 1, 0]), 2)
    np.testing.assert_array_equal(windows, [[503, 504], [401, 402], [200, 201]])


@pytest.mark.parametrize(
    ("target", "columns", "message"),
    [
        ([1.0, 2.0], {}, "'target' must hold a list of numbers"),
        ([["a"]], {}, "'target' must hold a list of numbers"),
        ([[1.0], None], {}, "a row has no 'target'"),
        ([[1.0]], {"item_id": None}, "no column 'item_id'"),
    ],
)
def test_a_malformed_file_is_named_with_its_field(tmp_path, target, columns, message):
    with pytest.raises(MixpickError, match=f"data.arrow: .*{message}"):
        SavedFile(stream(tmp_path / "data.arrow", target, **columns))


def test_parquet_under_the_name_of_an_arrow_file_is_refused(tmp_path):
    table = pa.table({"item_id": ["a"], "freq": ["D"], "target": [[1.0]]})
    parquet.write_table(table, tmp_path / "data.arrow")
    with pytest.raises(MixpickError, match=r"data\.arrow: .*not an Arrow stream"):
        SavedFile(tmp_path / "data.arrow")


def test_a_file_cut_at_any_byte_is_refused(tmp_path):
    path = stream(tmp_path / "data.arrow", pa.array([[1], [2], [3]], FLOATS))
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(MixpickError, match=r"cannot read .*data\.arrow"):
            SavedFile(path)


def test_a_missing_file_or_state_is_named(save, tmp_path):
    save(tmp_path / "m5", [[1], [2]], files=2)
    (tmp_path / "m5/data-00001-of-00002.arrow").unlink()
    with pytest.raises(MixpickError, match=r"m5 is incomplete: it lacks data-00001-of-00002"):
        list(open_dataset(tmp_path / "m5"))
    (tmp_path / "m5/state.json").unlink()
    with pytest.raises(MixpickError, match="m5 is missing"):
        list(open_dataset(tmp_path / "m5"))


def test_a_stamp_changes_with_the_data_but_not_with_their_place_or_a_cache(save, tmp_path):
    save(tmp_path / "pool/m5", [range(10)])
    before = folder_digest(tmp_path / "pool", ["m5"])
    moved = (tmp_path / "pool").rename(tmp_path / "moved")
    (moved / "m5/cache-0123.arrow").write_bytes(b"cache")
    assert folder_digest(moved, ["m5"]) == before
    save(moved / "m5", [range(100)])
    assert folder_digest(moved, ["m5"]) != before
