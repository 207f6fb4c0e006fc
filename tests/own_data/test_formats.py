"""Every layout and way of saving gives the series that were written."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gluonts.dataset.arrow import ArrowWriter, ParquetWriter

from mixpick.errors import MixpickError
from mixpick.series import formats, reading, settings
from mixpick.series.reading import read_series
from mixpick.series.settings import ReadingOptions

SERIES = {"north": [1250.5, -3.25, np.nan, 12345.75], "süd": [7, 8.5, 9]}
WIDE = """\
Tag;north;süd
13.01.2024;1.250,5;7
14.01.2024;-3,25;8,5
15.01.2024;;9
16.01.2024;12.345,75;
"""


def assert_read(data, expected=SERIES, freq="D"):
    assert (data.freq, list(data.series)) == (freq, list(expected))
    for name, values in expected.items():
        np.testing.assert_array_equal(data.series[name], np.float64(values), strict=True)


@pytest.fixture
def table(long_table):
    return long_table(SERIES, "2024-01-13")


@pytest.mark.parametrize(
    "names",
    [
        ["unique_id", "ds", "y"],
        ["Item_ID", "Timestamp", "TARGET"],
        ["shop", "sold on", "units"],
        ["Series ID", "Time (UTC+1)", "CO2"],
    ],
)
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
def test_long_tables_in_any_order_of_rows_and_columns(read, table, names, order):
    table = table.dropna().set_axis(names, axis=1).iloc[:, order]
    assert_read(read(table.sample(frac=1, random_state=0)))


def test_covariates_and_a_saved_index_are_not_series(read, table):
    assert_read(read(table.assign(price=2.5, remark="a, b").to_csv()))
    assert_read(
        read(table.pivot(index="ds", columns="unique_id", values="y").reset_index().to_csv())
    )


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        WIDE.replace(";", "\t"),
        WIDE.replace(";", " | "),
        WIDE.replace("\n", "\r\n"),
        WIDE.replace("\n", "\r"),
        WIDE.replace("\n", ";\n"),
        WIDE.replace("\n", "\n\n;;\n  \n"),
        WIDE.replace("Tag", ""),
        WIDE.replace(";;", ";n/a;").replace("-3", "−3"),
        WIDE.replace("1.250", "1\xa0250").replace("12.345", "12 345"),
        WIDE.replace("süd\n", "süd\n;EUR;EUR\n"),
        "\ufeffsep=;\n" + WIDE,
        "Umsatz 2024, vorläufig\n\n" + WIDE,
        "2024 in Zahlen;;\nStand;31.01.2024;\n;;\n" + WIDE,
        '"Two lines\nof title"\n' + WIDE + "# The end\n",
        "13.01.2024;von\n16.01.2024;bis\n\n" + WIDE + "1) vorläufig\n(4 Zeilen)\n© 2024 Amt\n",
        "# Lizenz\n" * 600 + WIDE + "Quelle:;Amt;\nSource: us; them; 2024; more\n" + "Text\n" * 30,
        'day,north,süd\n2024-01-13,"1,250.5",7\n2024-01-14,-325e-2,8.5\n'
        "2024-01-15,NA,9\n2024-01-16, 12345.75 ,",
    ],
)
def test_wide_tables_as_people_save_them(read, text):
    assert_read(read(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_of_spreadsheets(tmp_path, encoding):
    (tmp_path / "data.txt").write_bytes(WIDE.encode(encoding))
    assert_read(read_series(tmp_path / "data.txt"))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.iloc[[3, 1, 0, 4, 6, 5]],
        lambda table: table.set_index(["unique_id", "ds"]),
        lambda table: table.astype({"unique_id": "category", "y": "float32"}),
        lambda table: table.assign(ds=table["ds"].dt.date),
        lambda table: table.assign(ds=table["ds"].dt.to_period("D")),
        lambda table: table.assign(ds=table["ds"].dt.tz_localize("Asia/Tokyo")),
        lambda table: table.pivot(index="ds", columns="unique_id", values="y").rename_axis(None),
    ],
)
def test_parquet_whatever_its_suffix(table, tmp_path, change):
    change(table).to_parquet(tmp_path / "data.arrow")
    assert_read(read_series(tmp_path / "data.arrow"))


def test_a_scalar_target_in_each_row_of_an_arrow_file(table, tmp_path):
    table.set_axis(["item_id", "start", "target"], axis=1).to_feather(tmp_path / "data.arrow")
    assert_read(read_series(tmp_path / "data.arrow"))


@pytest.mark.parametrize("writer", [ArrowWriter(), ArrowWriter(stream=True), ParquetWriter()])
def test_what_gluonts_writes(tmp_path, writer):
    start, path = np.datetime64("2024-01-13", "s"), tmp_path / "data.arrow"
    entries = [{"item_id": k, "start": start, "target": np.array(v)} for k, v in SERIES.items()]
    writer.write_to_file(entries, path)
    with pytest.raises(MixpickError, match=r"data\.arrow has no column 'freq'"):
        read_series(path)
    assert_read(read_series(path, ReadingOptions(freq="D")))
    writer.write_to_file([{"start": start, "target": np.eye(2, 3), "freq": "h"}], path)
    assert_read(read_series(path), {"0_dim0": [1, 0, 0], "0_dim1": [0, 1, 0]}, "H")


def test_a_list_of_series_needs_no_start(tmp_path):
    columns = {"item_id": list(SERIES), "target": list(SERIES.values()), "freq": ["D", "D"]}
    pq.write_table(pa.table(columns), tmp_path / "data.arrow")
    assert_read(read_series(tmp_path / "data.arrow"))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"target": [[1.0], None], "freq": ["D"] * 2}, "row 2: it has no 'target'"),
        ({"target": [["a"]], "freq": ["D"]}, "row 1: 'target' holds string"),
        ({"target": [[1.0], [1e39]], "freq": ["D"] * 2}, "row 2: .*float32"),
        ({"target": [[1.0]], "freq": ["daily"]}, "unknown frequency 'daily'"),
        ({"target": [[1.0]] * 2, "freq": ["D", "H"]}, "mixes the frequencies D, H"),
        ({"target": [[1.0]] * 2, "freq": ["H", "h"], "item_id": [7, 7]}, "row 2: .*'item_id'"),
    ],
)
def test_a_malformed_list_of_series_is_refused_by_file_and_field(tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "data.arrow")
    with pytest.raises(MixpickError, match=rf"data\.arrow.*{message}"):
        read_series(tmp_path / "data.arrow")


def test_columns_that_are_named_by_numbers(read):
    assert_read(read("day,1,2\n2024-01-01,5,6\n2024-01-02,7,8\n"), {"1": [5, 7], "2": [6, 8]})


def test_options_choose_columns(read):
    text = "shop,item,day,units,price\n" + "".join(
        f"{shop},tea,2024-01-0{day},{day},{shop}\n" for shop in (1, 2) for day in (1, 2)
    )
    with pytest.raises(MixpickError, match=r"row 4: it has the same time as row 2.*`id_columns`"):
        read(text.replace("shop", "branch"))
    with pytest.raises(MixpickError, match=r"'units', 'price'.*`value_columns`"):
        read(text, id_columns="shop")
    with pytest.raises(MixpickError, match="nearest valid one is 'units'"):
        read(text, value_columns="unit")
    data = read(text, id_columns=["Shop", "item"], value_columns="units", time_column="day")
    assert_read(data, {"1/tea": [1, 2], "2/tea": [1, 2]})
    assert_read(read(text, id_columns="shop, item", value_columns="units"), data.series)
    assert read(text, id_columns="shop", value_columns=["units", "price"]).series["2/price"][0] == 2


def test_names_stay_as_typed_and_a_remark_splits_no_series(read, table, caplog):
    renamed = table.replace({"north": "007", "süd": "NA"})
    assert list(read(renamed).series) == ["007", "NA"]
    assert_read(read(table.to_csv(index=False).replace("süd", "su\u0308d", 1)))
    text = "date,y,x,sky\n2024-01-01,1,4,sun\n2024-01-02,2,5,rain\n2024-01-03,3,6,sun\n"
    assert_read(read(text), {"x": [4, 5, 6], "y": [1, 2, 3]})
    assert "left out: the column 'sky'" in caplog.text


def test_the_summary_shows_dates_and_gaps_and_an_empty_column_is_named(read, caplog):
    data = read("date,a,dead\n2024-01-01,1,\n2024-01-02,2,\n2024-01-03,3,\n2024-01-06,4,\n")
    assert data.summary() in caplog.text
    assert data.summary() == (
        "1 series of frequency D from 2024-01-01 to 2024-01-06, with 4 values and 2 missing; "
        "left out: the empty column 'dead'"
    )


def test_series_that_follow_one_another_are_not_joined_unasked(read):
    rows = (f"{'ab'[day > 3]},2024-01-0{day},{day}" for day in range(1, 7))
    text = "\n".join(["site,date,load", *rows])
    with pytest.raises(MixpickError, match="'site' may name series that follow one another"):
        read(text)
    assert_read(read(text, id_columns="site"), {"a": [1, 2, 3], "b": [4, 5, 6]})
    assert_read(read(text, value_columns="load"), {"load": [1, 2, 3, 4, 5, 6]})


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_the_decimal_mark_is_never_guessed(read, cell, point, comma):
    for text in (
        f"ds;y\n2024-01-01;5\n2024-01-02;{cell}\n",
        f'ds,y\n2024-01-01,5\n2024-01-02,"{cell}"\n',
    ):
        with pytest.raises(MixpickError, match=rf"data\.csv, row 3: '{cell}'.*`decimal`"):
            read(text)
        assert_read(read(text, decimal="point"), {"y": [5, point]})
        assert_read(read(text, decimal="comma"), {"y": [5, comma]})


def test_three_decimals_throughout_a_comma_separated_file_are_read_with_a_warning(read, caplog):
    assert_read(read("ds,y\n2024-01-01,5.000\n2024-01-02,1.234\n"), {"y": [5, 1.234]})
    assert "read as a decimal point" in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("17.01.2024;1e39;1", "'1e39' in the column 'north' is too large for float32"),
        ("17.01.2024;1;#DIV/0!", "'#DIV/0!' in the column 'süd' is not a number"),
        ("17.01.2024;1,5 €;1", ".* remove the € from the column"),
        ("17.01.2024;1.5;1", "'1.5' in the column 'north' is not a number with a decimal comma"),
        ("17.01.2024;1", "Expected 3 columns"),
        ("14.01.2024;1;1", "it has the same time as row 5"),
        ("31.02.2024;1;1", "'31.02.2024' is not a time"),
        ("Total;1;1", "'Total' is not a time"),
        (";1;1", "it has no time"),
        ("17.01.2204;1;1", "its time is 65,744 steps away from that of row 7"),
        ("01.01.1900;1;1", "its time is 45,302 steps away from that of row 4"),
    ],
)
def test_a_bad_row_is_named_as_a_spreadsheet_numbers_it(read, row, message):
    with pytest.raises(MixpickError, match=rf"data\.csv, row 10: {message}"):
        read(f"Title\n\n{WIDE}\n \n{row}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a column of times"),
        ("ds,y\n", "no rows of data"),
        ("2024-01-01,1\n2024-01-02,2\n", "expected a header"),
        ("a,b\n1,2\n3,4\n", "`time_column`"),
        ("ds,y\n2024-01-01,1,5\n2024-01-02,2,5\n", "row 2: it has a value in column 3"),
        ("ds,a,a\n2024-01-01,1,5\n2024-01-02,2,5\n", "the column 'a' twice"),
        ("unique_id,ds,y\na,2024-01-01,1\n,2024-01-02,2\n", "row 3: it names no series"),
        ("PK\x03\x04", "not a zip file"),
        ("PAR1 and no more", "cannot read"),
        ('[{"ds": "2024-01-01", "y": 1}]', "no format that can be read"),
    ],
)
def test_what_is_no_table_of_series_is_refused(read, text, message):
    with pytest.raises(MixpickError, match=message):
        read(text)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "compress",
    [
        *(gzip.compress, bz2.compress, lzma.compress),
        lambda text: pa.compress(text, "zstd", True),
        lambda text: zipped({"folder/data.csv": text}),
    ],
)
def test_a_compressed_file_is_read_unless_it_is_cut_or_too_large(tmp_path, monkeypatch, compress):
    path, packed = tmp_path / "data.csv", compress(WIDE.encode())
    path.write_bytes(packed[:-12])
    with pytest.raises(MixpickError, match=r"cannot read .*data\.csv"):
        read_series(path)
    path.write_bytes(packed)
    assert_read(read_series(path))
    monkeypatch.setattr(formats, "MOST_BYTES", 50)
    with pytest.raises(MixpickError, match="the limit of 50 bytes once unpacked"):
        read_series(path)


def test_an_archive_of_several_tables_asks_which(tmp_path):
    files, path = {"a.csv": WIDE, "Metadata_a.csv": "x", "__MACOSX/._a.csv": "x"}, tmp_path / "zip"
    path.write_bytes(zipped(files))
    assert read_series(path).left_out == ["the part 'Metadata_a.csv'"]
    path.write_bytes(zipped(files | {"b.csv": "x"}))
    with pytest.raises(MixpickError, match=r"'a\.csv', 'b\.csv'.*`sheet`"):
        read_series(path)
    assert_read(read_series(path, {"sheet": "a.csv"}))


def test_a_workbook_keeps_its_numbers_dates_and_errors(tmp_path):
    path, hours = tmp_path / "data.xlsx", pd.date_range("2024-01-01 23:00", periods=3, freq="h")
    with pd.ExcelWriter(path) as book:
        for sheet, values in {"2024": [1.234, 5, 7], "Broken": [1, "#DIV/0!", 2]}.items():
            table = pd.DataFrame({"when": hours, "load": values})
            table.to_excel(book, sheet_name=sheet, startrow=2, startcol=1, index=False)
    with pytest.raises(MixpickError, match=r"'2024', 'Broken'.*`sheet`"):
        read_series(path)
    assert_read(read_series(path, {"sheet": 2024}), {"load": [1.234, 5, 7]}, "H")
    with pytest.raises(MixpickError, match="row 5: '#DIV/0!'"):
        read_series(path, {"sheet": "Broken"})


def test_a_workbooks_times_may_drift_by_milliseconds(tmp_path):
    times = pd.date_range("2024", periods=4, freq="h") - pd.to_timedelta([0, 0, 3, 5], "ms")
    pd.DataFrame({"when": times, "n": range(4)}).to_excel(tmp_path / "a.xlsx", index=False)
    assert_read(read_series(tmp_path / "a.xlsx"), {"n": range(4)}, "H")


def test_a_file_of_over_two_gigabytes_is_refused_unread(tmp_path):
    with (tmp_path / "data.csv").open("wb") as sparse:
        sparse.truncate(2 * 10**9)
        sparse.flush()
        settings.require_file(tmp_path / "data.csv")
        sparse.truncate(2 * 10**9 + 1)
    with pytest.raises(MixpickError, match="GB, and the limit is 2"):
        read_series(tmp_path / "data.csv")


def test_points_are_limited_with_their_gaps_and_before_any_is_parsed(read, monkeypatch, tmp_path):
    monkeypatch.setattr(reading, "MOST_POINTS", 8)
    assert_read(read(WIDE))
    with pytest.raises(MixpickError, match=r"row 5: .*10 steps of D, and the limit is 8"):
        read(WIDE.replace("16.01", "17.01"))
    with pytest.raises(MixpickError, match="has 10 points, and the limit is 8"):
        read(WIDE + "no date;1;1")
    pq.write_table(pa.table({"target": [[[1] * 3] * 3], "freq": ["D"]}), tmp_path / "lists")
    with pytest.raises(MixpickError, match="has 9 points, and the limit is 8"):
        read_series(tmp_path / "lists")


def save_packed(table, path, kind):
    if kind == "parquet":
        return pq.write_table(table, path, row_group_size=2)
    new = pa.ipc.new_file if kind == "file" else pa.ipc.new_stream
    with new(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table, max_chunksize=2)


@pytest.mark.parametrize("kind", ["parquet", "file", "stream"])
@pytest.mark.parametrize(
    ("limit", "size", "noun"), [("MOST_CELLS", 505, "cells"), ("MOST_POINTS", 5, "rows")]
)
def test_a_small_file_that_unpacks_to_too_much_is_refused(
    tmp_path, monkeypatch, kind, limit, size, noun
):
    save_packed(pa.table({"target": [[0.0] * 100] * 5, "freq": ["D"] * 5}), tmp_path / "data", kind)
    monkeypatch.setattr(formats, limit, size)
    assert len(read_series(tmp_path / "data").series) == 5
    monkeypatch.setattr(formats, limit, size - 1)
    monkeypatch.delattr(pq.ParquetFile, "read")  # Its footer tells enough.
    with pytest.raises(
        MixpickError, match=f"data: it has more than the limit of {size - 1} {noun}"
    ):
        read_series(tmp_path / "data")
