"""Tables as publishers and tools lay them out, and the faults that hide in them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mixpick import MixpickError, read_series
from mixpick.cli import main
from mixpick.corpus.real.stretches import Piece, Stretches, read_stretches

DAYS = pd.date_range("2024-01-13", periods=30)


def found(data):
    return data.freq, {name: values.tolist() for name, values in data.series.items()}


def numbers(first, stop):
    return ",".join(map(str, range(first, stop)))


WORLD_BANK = """\ufeff"Data Source","World Development Indicators",

"Last Updated Date","2024-06-28",

"Country Name","Country Code","Indicator Name","Indicator Code","1960","1961","1962",
"Aruba","ABW","GDP","NY","","2","3",
"Korea, Rep.","KOR","GDP","NY","4","5","6",
"Nowhere","INX","GDP","NY","","","",
"""
MONTHS = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"


@pytest.mark.parametrize(
    ("text", "freq", "series", "left_out"),
    [
        (WORLD_BANK, "A", {"Aruba": [2, 3], "Korea, Rep.": [4, 5, 6]}, "empty series 'Nowhere'"),
        ("sku,2024-01,2024-02\n7,1,2\n8,3,4\n", "M", {"7": [1, 2], "8": [3, 4]}, ""),
        ("sku,202401,202402\n7,1,2\n8,3,4\n", "M", {"7": [1, 2], "8": [3, 4]}, ""),
        (
            "State,Country,Lat,1/22/20,1/23/20\n,Peru,9.1,1,2\nBC,Canada,5.3,3,4\nON,Canada,5,5,6",
            "D",
            {"BC/Canada": [3, 4], "ON/Canada": [5, 6], "Peru": [1, 2]},
            "'Lat'",
        ),
        (
            f"id,store_id,{','.join(f'd_{n}' for n in range(1, 10))}\n"
            f"a,CA,{numbers(0, 9)}\nb,CA,1,2\nc,CA,3\n",
            "step",
            {"a": [*range(9)], "b": [1, 2], "c": [3]},
            "'store_id'",
        ),
        (
            f"Land-Ocean\nYear,{MONTHS},J-D\n2023,{numbers(0, 12)},6\n2024,12{',***' * 12}\n",
            "M",
            {"value": [*range(13)]},
            "'J-D'",
        ),
        (
            "site,Year,Q1,Q2,Q3,Q4\na,2023,1,2,3,4\nb,2023,,,7,8\na,2024,5,,,\n",
            "Q",
            {"a": [1, 2, 3, 4, 5], "b": [7, 8]},
            "",
        ),
        (
            "Month,2023,2024\n"
            + "".join(f"{m},{n},{n + 12}\n" for n, m in enumerate(MONTHS.split(","))),
            "M",
            {"value": [*range(24)]},
            "",
        ),
        (
            f"Date,{','.join(f'H{n}' for n in range(1, 25))}\n"
            f"2024-01-01,{numbers(0, 24)}\n2024-01-02,{numbers(24, 48)}\n",
            "H",
            {"value": [*range(48)]},
            "",
        ),
        (
            "Price,Close,Close\nTicker,A,7203\nDate,,\n2024-01-01,1,2\n2024-01-02,3,4\n",
            "D",
            {"Close/7203": [2, 4], "Close/A": [1, 3]},
            "",
        ),
        (
            "Sales\n\n,N,,S,\nDate,in,out,in,out\n"
            "2024-01-01,1,2,3,4\n2024-01-02,5,6,7,8\nSource: us",
            "D",
            {"N/in": [1, 5], "N/out": [2, 6], "S/in": [3, 7], "S/out": [4, 8]},
            "2 rows of titles, units or notes",
        ),
        ("Month,1,2\n2020-01,NA,NA\n2020-02,NA,4\n2020-03,5,6\n", "M", {"1": [5], "2": [4, 6]}, ""),
        ("year,1,2\n2020,NA,3\n2021,?,4\n2022,5,6\n", "A", {"1": [5], "2": [3, 4, 6]}, ""),
        ('"a" ;"b"\n"2024-01-01";1;2\n"2024-01-02";3;4\n', "D", {"a": [1, 3], "b": [2, 4]}, ""),
        ("Date,Store,Lat,n\n2024-01-01,4,1.5,1\n2024-01-02,4,1.5,2", "D", {"n": [1, 2]}, "'Lat'"),
        ("Date,a,b\n2024-01-01,0,1\n2024-01-02,0,2\n", "D", {"a": [0, 0], "b": [1, 2]}, ""),
        ("ds,y,price\n2024-01-01,0,1\n2024-01-02,1,2\n", "D", {"y": [0, 1]}, "'price'"),
        ('ds,y,note\n2024-01-01,0,"a\nb, c, d"\n2024-01-02,1,12" pipe', "D", {"y": [0, 1]}, "note"),
        ("No,YEAR,MO,DY,HR,t\n1,2024,2,29,23,1\n2,2024,3,1,0,2\n", "H", {"t": [1, 2]}, "'No'"),
        ("Year,Month,n\n2023.0,12.0,1\n2024.0,1.0,2\n", "M", {"n": [1, 2]}, ""),
        ("year,period,value\n2023,M12,1\n2024,M01,2\n", "M", {"value": [1, 2]}, ""),
        ("TIME,2019,2020\nMalta,1,:\nSpain,3,4\n", "A", {"Malta": [1], "Spain": [3, 4]}, ""),
        (",2023,2024\nQ1,1,5\nQ2,2,\nQ3,3,\nQ4,4,\n", "Q", {"value": [1, 2, 3, 4, 5]}, ""),
        (
            f"Jahr,Summe,Jan,Feb,Mär,Apr,Mai,Jun,Jul,Aug,Sep,Okt,Nov,Dez\n2024,66,{numbers(0, 12)}",
            "M",
            {"value": [*range(12)]},
            "'Summe'",
        ),
        ("FY,year,n\na,2012-13,1\nb,2013-14,2\n", "A", {"n": [1, 2]}, "'FY'"),
        ("year,MO,HR\n2023,30,1\n2024,40,2\n", "A", {"HR": [1, 2], "MO": [30, 40]}, ""),
        ("lat,lon,zone\n5,1,GMT\n\nat,t\n2024-01-01,1\n2024-01-02,2", "D", {"t": [1, 2]}, "2 rows"),
        ("YEAR,DOY,t\n2024,366,1\n2025,1,2\n", "D", {"t": [1, 2]}, ""),
        ("when,t\n13.01.2024 23.30,1\n14.01.2024 00.00,2\n", "30T", {"t": [1, 2]}, ""),
        ("year,week,n\n2015,52,1\n2016,1,2\n", "W", {"n": [1, 2]}, ""),
        ("year,week,n\n2015,52,1\n2015,53,2\n2016,1,3\n", "W", {"n": [1, 2, 3]}, ""),
        ("period,n\n201452,1\n201453,2\n201501,3\n", "W", {"n": [1, 2, 3]}, ""),
        ("time,n\n1949.917,1\n1950,2\n1950.083,3\n", "M", {"n": [1, 2, 3]}, ""),
        ("time,n\n1949.75,1\n1950.0,2\n1950.25,3\n", "Q", {"n": [1, 2, 3]}, ""),
        ("Date,n\n1871.09,1\n1871.1,2\n1871.11,3\n", "M", {"n": [1, 2, 3]}, ""),
        ("Year,I,II,III,IV\n2023,1,2,3,4\n2024,5,,,\n", "Q", {"value": [1, 2, 3, 4, 5]}, ""),
        ("Year,mm_Jan,mm_Feb,mm_Mar\n2023,1,2,3\n", "M", {"value": [1, 2, 3]}, ""),
        (
            f"year,{','.join(f'{n}月' for n in range(1, 13))}\n2023,{numbers(0, 12)}\n",
            "M",
            {"value": [*range(12)]},
            "",
        ),
        (
            "date,8:00,16:00,0:00\n2024-01-01,1,2,3\n2024-01-02,4,5,6\n",
            "8H",
            {"value": [1, 2, 3, 4, 5, 6]},
            "",
        ),
        ("Jahr,Monat,Tag,Stunde,t\n2024,1,1,0,1\n2024,1,1,1,2\n", "H", {"t": [1, 2]}, ""),
        ("Year,Month,Date,t\n2024,1,31,1\n2024,2,1,2\n", "D", {"t": [1, 2]}, ""),
        ("date,hour,t\n2024-01-01,930,1\n2024-01-01,1000,2\n", "30T", {"t": [1, 2]}, ""),
        (
            "t,Datum,Uhrzeit\n"
            + "".join(f"{n},2024-01-0{1 + n // 2},{n % 2 * 12}:00\n" for n in range(4)),
            "12H",
            {"t": [0, 1, 2, 3]},
            "",
        ),
        (
            "city,date,hour,y\n"
            + "".join(f"{'ab'[n % 2]},2024-01-0{1 + n // 2},{n * 5},{n}\n" for n in range(4)),
            "D",
            {"a": [0, 2], "b": [1, 3]},
            "'hour'",
        ),
        (
            "Entity,Code,Year,n\nChad,TD,2023,1\nChad,TD,2024,2\nPeru,PE,2023,3\nPeru,PE,2024,4\n",
            "A",
            {"Chad": [1, 2], "Peru": [3, 4]},
            "'Code'",
        ),
        (
            "Store,Year,n\n1,2023,1\n1,2024,2\n2,2023,3\n2,2024,4\n",
            "A",
            {"1": [1, 2], "2": [3, 4]},
            "",
        ),
        (
            "Sales report,North,Final\n\nTag,101,102\n2024-01-01,1,2\n2024-01-02,3,4\n",
            "D",
            {"101": [1, 3], "102": [2, 4]},
            "1 row",
        ),
        (
            "name,2023,2024\nwell,1,2\nSource: river,3,4\n",
            "A",
            {"Source: river": [3, 4], "well": [1, 2]},
            "",
        ),
        ("code,2019/20,2020/21\n7,1,2\n8,3,4\n", "A", {"7": [1, 2], "8": [3, 4]}, ""),
        ("Year,Dec,Feb,Jan\n2023,1,,\n2024,,3,2\n", "M", {"value": [1, 2, 3]}, ""),
        ("year,month,tag,n\n2024,1,3,1\n2024,2,9,2\n", "M", {"n": [1, 2], "tag": [3, 9]}, ""),
        ("Quarter,n\n2000:4,1\n2001:1,2\n", "Q", {"n": [1, 2]}, ""),
    ],
)
def test_layouts(read, text, freq, series, left_out):
    data = read(text)
    assert found(data) == (freq, series)
    assert left_out in "".join(data.left_out)
    assert bool(left_out) == bool(data.left_out)


@pytest.mark.parametrize(
    ("text", "message", "option", "expected"),
    [
        (
            f"year,{numbers(1, 13)}\n2023,{numbers(0, 12)}\n2024,{numbers(12, 24)}\n",
            "may be series, or the months of each row",
            {"across": True},
            ("M", {"value": [*range(24)]}),
        ),
        (
            "period,n\n2000.3,1\n2000.4,2\n2001.1,3\n",
            "quarters, half years or months",
            {"freq": "Q"},
            ("Q", {"n": [1, 2, 3]}),
        ),
        (
            "ds,sensor,t\n" + "".join(f"2024-01-01 0{n}:00,{n % 2},{n}\n" for n in range(8)),
            "'sensor' may name series that take turns",
            {"id_columns": "sensor"},
            ("2H", {"0": [0, 2, 4, 6], "1": [1, 3, 5, 7]}),
        ),
        (
            "ds,y\n2024-01-01,M\n2024-01-02,1\n2024-01-03,2\n",
            "row 2: 'M'.*`missing`",
            {"missing": "M"},
            ("D", {"y": [1, 2]}),
        ),
        (
            f"day,{','.join(f'hh_{n}' for n in range(48))}\n2024-01-01,{numbers(0, 48)}\n",
            "may be series, or the times of each row",
            {"across": True},
            ("30T", {"value": [*range(48)]}),
        ),
        (
            "Tag,2001,2010\n20240101,1,2\n20240102,3,4\n",
            "`time_column`, or `across`",
            {"time_column": "Tag"},
            ("D", {"2001": [1, 3], "2010": [2, 4]}),
        ),
        (
            "Date,a,Date2,b\n2024-01-01,1,2020-01-01,3\n2024-01-02,2,2020-02-01,4\n",
            "'Date', 'Date2', more than one looks like the times",
            {"time_column": "Date2", "value_columns": "b"},
            ("M", {"b": [3, 4]}),
        ),
        ("ds,y\n1,1\n2,2\n", "`freq`, to step", {"freq": "step"}, ("step", {"y": [1, 2]})),
    ],
)
def test_a_question_names_the_option_that_settles_it(read, text, message, option, expected):
    with pytest.raises(MixpickError, match=message):
        read(text)
    assert found(read(text, **option)) == expected


@pytest.mark.parametrize("rows", [30, 20_000])
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("order", [["ds", "y", "note"], ["ds", "note", "y"]])
def test_a_stray_quote_swallows_no_rows(read, rows, closed, order):
    table = pd.DataFrame({"ds": pd.date_range("2024", periods=rows, freq="h"), "y": 1, "note": ""})
    table.loc[[rows - 9, rows - 8][: 1 + closed], "note"] = "QUOTE"
    with pytest.raises(MixpickError, match=f"row {rows - 7}: a quote opens here"):
        read(table[order].to_csv(index=False).replace("QUOTE", '"'))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,ds,y\na,2024-01-01,1\na,2024-01-02,1\n#3, St,2024-01-01,2\n", "row 4: Expected 3"),
        ("ds,y\n,1\n2024-01-02,1\n2024-01-03,1\n", "row 2: it has no time"),
        ("ds,y\n31.02.2024,1\n13.03.2024,1\n14.03.2024,1\n", "row 2: '31.02.2024' is not a time"),
        ("week,Mon,Tue,Wed,Thu,Fri\n2024-01-01,1,2,3,4,5\n", "a column for each day of the week"),
        ("Year,Oct,Nov,Dec,Jan\n2023,1,2,3,4\n", "run into a second year"),
        ("date,6:00,14:00,22:00,2:00\n2024-01-01,1,2,3,4\n", "run into a second day"),
        ("time,n\n2024.000,1\n2024.019,2\n", "row 3: the decimal year 2024.019 is no month"),
        (
            "site,year,n\na,2022,1\n,2023,2\n,2024,3\nb,2022,4\n,2023,5\n,2024,6\n",
            "row 3: it names no series in 'site'",
        ),
        ("Year,Q1,Q2,Q3,Q4\n2019/20,1,2,3,4\n", "row 2: '2019/20-Q1' is not a time"),
        ("Year,Q3,Q4,Q1,Q2\n2023,1,2,3,4\n", "quarters of each row run into a second year"),
        ("Month,n\nNov,1\nDec,2\n", "row 2: 'Nov' is not a time"),
        ("year,period,n\n2023,25,1\n2023,26,2\n2024,1,3\n", "row 2: '2023-25' is not a time"),
        ("id,2023,2024\na,1,2\na,3,4\n", "row 3: its series has the same name as row 2"),
        ("year,week,n\n2022,52,1\n2022,53,2\n", "row 3: 2022 has no week 53"),
        ("period,n\n202211,1\n202212,2\n202213,3\n", "row 4: '202213' is not a time"),
        ("ds,y\n1700000000000,1\n1700000000100,2\n", "steps under a second"),
        ("@attribute name string\n@data\na:1,2\nb:1,x\n", "row 4: .*'x'"),
    ],
)
def test_a_bad_row_is_never_dropped(read, text, message):
    with pytest.raises(MixpickError, match=message):
        read(text)


def test_lists_of_times_and_lists_of_series():
    def lists(shape):
        target = np.arange(np.prod(shape)).reshape(shape).tolist()
        return pd.DataFrame({"target": [target], "freq": "D", "start": DAYS[0]})

    data = read_series(lists((30, 1)))
    assert found(data) == ("D", {"0": [*range(30)]})
    assert data.future(1)[0] == DAYS[-1] + pd.Timedelta(days=1)
    with pytest.raises(MixpickError, match=r"30 lists of 2.*`across`"):
        read_series(lists((30, 2)))
    assert read_series(lists((30, 2)), {"across": False}).series["0_dim1"][-1] == 59


@pytest.mark.parametrize(("start", "alias"), [("2023-11-04", "h"), ("2024-03-09", "15min")])
def test_times_that_end_their_step(read, start, alias):
    starts = pd.date_range(start, periods=200, freq=alias, tz="America/New_York")
    table = pd.DataFrame({"ds": starts.tz_localize(None) + starts.freq, "y": range(200)})
    assert read(table, time_zone="America/New_York").series["y"].tolist() == [*range(200)]


@pytest.mark.parametrize(
    ("is_open", "steps"),
    [
        (lambda t: (t.hour >= 9) & (t.hour < 17) & (t.weekday < 5), (16, 80)),
        (lambda t: (t.hour >= 9) & (t.hour < np.where(t.weekday == 5, 12, 17)), (16, 102)),
        (lambda t: (t.hour >= 20) | (t.hour < 2), (12, 84)),
        (lambda t: t.weekday < 5, (48, 240)),
    ],
)
def test_closed_hours_are_no_steps(read, is_open, steps):
    every = pd.date_range("2024-03-06", "2024-05-01", freq="30min")
    times = every[is_open(every)]
    table = pd.DataFrame({"ds": times, "y": np.arange(len(times), dtype=float)})[:-100]
    table.loc[50, "y"] = np.nan
    with_blanks = table.set_index("ds").asfreq("30min").reset_index()
    for data in (read(table.dropna()), read(with_blanks)):
        np.testing.assert_array_equal(data.series["y"], table["y"])
        assert data.open_steps == steps
        assert data.future(100).tolist() == times[-100:].tolist()
    assert len(read(table, freq="30min").series["y"]) == len(with_blanks)


def test_random_gaps_and_outages_are_not_opening_hours(read):
    table = pd.DataFrame({"ds": pd.date_range("2024-03-04", periods=150, freq="h"), "y": 1})
    for kept in (table.sample(frac=0.4, random_state=0), table.drop(range(24, 72))):
        assert read(kept).open_steps is None


@pytest.mark.parametrize("alias", ["SMS", "SME", "SMS-16"])
def test_half_months_go_on(alias):
    times = pd.date_range("2023-01-01", periods=60, freq=alias)
    data = read_series(pd.DataFrame({"ds": times[:27], "y": range(27)}))
    assert found(data) == ("SM", {"y": [*range(27)]})
    assert data.future(33).tolist() == times[27:].tolist()


def test_a_high_level_flattens_neither_values_nor_windows(read):
    rise = np.arange(30) * 7.0
    [values] = read(pd.DataFrame({"ds": DAYS, "y": 5e9 + rise})).series.values()
    np.testing.assert_array_equal(values, 5e9 + rise)
    pieces = [Piece("high", 0, values), Piece("usual", 0, 1000.1 + rise)]
    windows = read_stretches(pieces, Stretches(*np.array([[0, 1], [0, 0], [30, 30]])), 30)
    np.testing.assert_array_equal(windows, np.float32([rise, 1000.1 + rise]))


@pytest.fixture
def squares(tmp_path):
    pd.DataFrame({"ds": DAYS, "y": np.arange(30) ** 2}).to_csv(tmp_path / "a.csv", index=False)
    return tmp_path / "a.csv"


LINE = "1 series of frequency D from 2024-01-13 to 2024-02-11, with 30 values and 0 missing"


def test_a_command_prints_what_it_read_once(squares):
    command = ["evaluate", "seasonal-naive", "--benchmark", squares, "--horizon", 2]
    result = CliRunner().invoke(main, map(str, [*command, "--out", squares.with_name("o.csv")]))
    assert result.output.count(f"a.csv: {LINE}") == 1


def test_a_script_without_logging_is_told_too(squares):
    script = f"import mixpick; mixpick.read_series({str(squares)!r})"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stderr == f"{squares}: {LINE}\n"
