"""A long Parquet table gives the same series in pieces as whole."""

import numpy as np
import pandas as pd
import pytest

from mixpick import MixpickError, read_series
from mixpick.series import pieces, reading


@pytest.fixture
def table(long_table, monkeypatch):
    monkeypatch.setattr(pieces, "ROWS_IN_A_PIECE", 400)
    random = np.random.default_rng(0)
    table = long_table({f"s{n}": random.normal(size=40 + n) for n in range(30)})
    return table.drop(index=random.choice(len(table), 50))


def assert_as_whole(table, tmp_path):
    table.to_parquet(tmp_path / "long.parquet", index=False, row_group_size=333)
    found, whole = read_series(tmp_path / "long.parquet"), read_series(table.reset_index(drop=True))
    assert (found.summary(), list(found.series), found.spans) == (
        whole.summary(),
        list(whole.series),
        whole.spans,
    )
    np.testing.assert_equal([found.series, found.times], [whole.series, whole.times])
    assert found.future(3).equals(whole.future(3))


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: x.sort_values("ds").assign(price=1.5),
        lambda x: x.assign(unique_id=x["unique_id"].str[1:].astype(int)).sample(
            frac=1, random_state=0
        ),
        lambda x: x.assign(ds=x["ds"].dt.tz_localize("Asia/Tokyo")).astype(
            {"unique_id": "category"}
        ),
    ],
)
def test_pieces_give_what_the_whole_table_does(table, change, tmp_path, monkeypatch):
    read_table = reading.read_table
    monkeypatch.setattr(reading, "read_table", lambda x, y: read_table(x.copy(), y))  # Frames only.
    assert_as_whole(change(table), tmp_path)


def test_the_whole_table_decides_where_pieces_would_not_agree(table, tmp_path):
    weekdays = table[(table["ds"].dt.dayofweek < 5) | (table["unique_id"] == "s7")]
    assert_as_whole(pd.concat([weekdays]), tmp_path)
    padded = table["unique_id"].where(table["ds"] < "2020-01-20", " " + table["unique_id"])
    assert_as_whole(table.assign(unique_id=padded), tmp_path)
    with pytest.raises(MixpickError, match=f"row {len(table) + 1}: it has the same time as row 1,"):
        assert_as_whole(pd.concat([table, table[:1]]), tmp_path)
