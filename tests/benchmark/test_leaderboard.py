import math

import pytest

from mixpick.benchmark.leaderboard import CRPS, MASE, METRICS, read_results, write_results
from mixpick.errors import MixpickError

HEADER = f"dataset,{MASE},{CRPS},domain"


def test_rows_survive_writing_and_reading_to_the_last_digit(tmp_path):
    row = dict.fromkeys(METRICS, 0.1 + 0.2) | {"MSIS": math.nan, "num_variates": 7}
    row |= {"dataset": "ett1/H/short", "model": 'a "model", mine', "domain": "Energy"}
    write_results(tmp_path / "results.csv", [row])
    read = read_results(tmp_path / "results.csv").loc[row.pop("dataset")].to_dict()
    assert math.isnan(read.pop("MSIS"))
    assert read == {name: value for name, value in row.items() if name != "MSIS"}


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\na/H/short,1.5,0.25,NA",
        f"dataset,eval_metrics/{MASE},eval_metrics/{CRPS},domain\na/H/short,1.5,0.25,NA\n",
        f"\ufeff{HEADER}\r\n\r\na/H/short, 1.5 , 2.5e-1,NA\r\n,,,\r\n",
        f",domain,{CRPS},{MASE},dataset\n0,NA,0.25,1.5,a/H/short\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "results.csv").write_bytes(text.encode())
    assert read_results(tmp_path / "results.csv").to_dict("index") == {
        "a/H/short": {MASE: 1.5, CRPS: 0.25, "domain": "NA"}
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "holds no task"),
        (f"dataset,{MASE},domain\na,1,x", f"no column '{CRPS}'"),
        (f"{HEADER.replace(',', ';')}\na;1,5;1;x", "comma-separated"),
        (f"{HEADER}\na,1,1,x\na,2,2,x", "line 3: the task a is listed twice"),
        (f'{HEADER}\na,"1,5",1,x', "line 2: MASE.* is '1,5', which is not a number"),
        (f"{HEADER}\na,1,0.2", "line 2: expected 4 values, got 3"),
        (f"{HEADER},eval_metrics/{CRPS}\na,1,1,x,2", "twice"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "results.csv").write_text(text)
    with pytest.raises(MixpickError, match=message):
        read_results(tmp_path / "results.csv")
