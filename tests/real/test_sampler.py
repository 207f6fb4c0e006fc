import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from mixpick.benchmark.registry import origin_of
from mixpick.corpus.real.cutting import clean
from mixpick.corpus.real.settings import RealSettings
from mixpick.errors import MixpickError

NAN = np.nan


def cleaned_by_pandas(window):
    series = pd.Series(window).replace([np.inf, -np.inf], NAN)
    last = series.last_valid_index()
    return series.loc[: -1 if last is None else last].ffill().bfill().reindex(series.index)


def ramps(rows, length):
    """Series in which every value is different."""
    return np.arange(rows * length).reshape(rows, length)


@pytest.fixture(scope="module")
def reference(build, pretrain):
    return build(pretrain, 150, 1024, floor=5 / 150)


def test_the_allocation_of_the_sample(reference):
    assert reference.datasets["allocated"].to_dict() == {
        **{"buildings_900k": 55, "sceaux": 8, "bull": 8, "spain": 8, "kdd2022": 4, "PEMS04": 6},
        **{"elecdemand": 8, "era5_1989": 4, "cmip6_1850": 2, "largest_2017": 14},
        **{"alibaba_cluster_trace_2018": 4, "beijing_air_quality": 5, "project_tycho": 4},
        **{"bitcoin_with_missing": 7, "wind_farms_with_missing": 5, "sunspot_with_missing": 8},
    }
    assert reference.audit["too_short"] == ["cdc_fluview_ilinet", "m1_yearly"]
    assert len(reference.audit["left_out"]) == 152 - 18


def test_each_window_is_the_cleaned_stretch_that_it_records(reference, pretrain, read_source):
    sources = {name: read_source(pretrain / name) for name in reference.datasets.index}
    assert reference.windows.shape == (150, 1024)
    for window, row in zip(reference.windows, reference.provenance.itertuples(), strict=True):
        raw = sources[row.dataset][row.series][row.offset : row.offset + 1024]
        np.testing.assert_array_equal(window, cleaned_by_pandas(raw))
        assert np.isfinite(window).sum() == row.valid_length >= 128


def test_only_backfill_overlaps_and_no_window_is_there_twice(reference):
    provenance = reference.provenance
    assert not provenance.duplicated(["dataset", "series", "offset"]).any()
    for _, offsets in provenance.query("not backfilled").groupby(["dataset", "series"])["offset"]:
        assert len(offsets) <= 8
        assert (np.diff(np.sort(offsets)) >= 1024).all()


def test_the_audit_counts_the_windows(reference):
    datasets = reference.datasets
    provenance = reference.provenance.assign(windows=1, short=np.isnan(reference.windows[:, -1]))
    columns = ["windows", "backfilled", "short"]
    assert provenance.groupby("dataset")[columns].sum().to_dict() == datasets[columns].to_dict()
    # Two of its four rows are shorter than a window, and its own long rows make up for them.
    assert datasets.loc["project_tycho", ["windows", "backfilled"]].tolist() == [4, 2]
    assert datasets.query("simulated")["windows"].to_dict() == {
        "buildings_900k": 55,
        "cmip6_1850": 2,
        "era5_1989": 4,
    }
    assert datasets["files_read"].equals(datasets["files_total"])
    assert not reference.audit["overlapping"]


def test_the_valid_lengths_of_the_wind_farms(pretrain, read_source):
    _, lengths = clean(np.stack(list(read_source(pretrain / "wind_farms_with_missing").values())))
    assert lengths.tolist() == [1024, 900, 128, 0, 0, 1000, 501]


@given(st.lists(st.sampled_from([NAN, NAN, NAN, np.inf, 1.0, 2.0]), min_size=16, max_size=16))
def test_cleaning_agrees_with_pandas(values):
    window = np.array(values, np.float32)
    [cleaned], [length] = clean(window[None])
    expected = cleaned_by_pandas(window)
    np.testing.assert_array_equal(cleaned, expected)
    assert length == (expected.count() if expected.count() >= 2 else 0)


def test_the_whole_supply_can_be_had_and_more_only_with_overlap(build, pretrain):
    assert len(build(pretrain, 221, 1024).windows) == 221
    with pytest.raises(MixpickError, match=r"supplies 221 non-overlapping .*real\.overlap"):
        build(pretrain, 222, 1024)
    overlapping = build(pretrain, 1000, 1024, overlap=True)
    assert overlapping.audit["overlapping"]
    assert len(overlapping.provenance.drop_duplicates(["dataset", "series", "offset"])) == 1000
    assert np.isfinite(overlapping.windows[:, :128]).all()


def test_overlap_is_not_used_where_the_supply_is_enough(build, save, tmp_path):
    save(tmp_path / "m5", ramps(10, 64))
    reference = build(tmp_path, 40, 16, overlap=True)
    assert not reference.audit["overlapping"]
    assert sorted(reference.windows.ravel()) == list(range(640))
    with pytest.raises(MixpickError, match="supplies 490 different windows"):
        build(tmp_path, 491, 16, overlap=True)


def test_what_a_data_set_lacks_comes_from_the_others_or_is_an_error(build, save, tmp_path):
    save(tmp_path / "m5", np.full((10, 16), NAN))
    with pytest.raises(MixpickError, match=r"10 usable windows short \(m5 gave 0 of 10\)"):
        build(tmp_path, 10, 16)
    save(tmp_path / "weather", 1 + ramps(10, 20))
    reference = build(tmp_path, 20, 16)
    assert reference.datasets[["windows", "backfilled"]].to_dict("index") == {
        "weather": {"windows": 20, "backfilled": 10}
    }
    assert (reference.windows > 0).all()


def test_the_sample_is_uniform_over_files_and_its_first_rows_are_a_fair_part(build, save, tmp_path):
    save(tmp_path / "m5", ramps(1000, 90), files=10)
    save(tmp_path / "weather", -1 - ramps(1000, 90), files=3)
    reference = build(tmp_path, 2000, 16, shard_windows=2000)
    for windows in (reference.windows, reference.windows[:400]):
        tenths = np.bincount((windows[:, 0] // 9000 + 10).astype(int), minlength=20)
        assert chisquare(tenths).pvalue > 0.01
    offsets = reference.provenance["offset"]
    assert (offsets.min(), offsets.max()) == (0, 90 - 16)


def test_windows_and_recipes_change_together(build, save, tmp_path):
    save(tmp_path / "pool/m5", ramps(50, 90), files=2)
    first = build(tmp_path / "pool", 100, 16)
    moved = (tmp_path / "pool").rename(tmp_path / "moved")
    again = build(moved, 100, 16)
    np.testing.assert_array_equal(again.windows, first.windows)
    assert again.recipes == first.recipes
    np.testing.assert_array_equal(build(moved, 100, 16, shard_windows=7).windows, first.windows)
    changed = [build(moved, 100, 16, seed=43), build(moved, 101, 16)]
    save(moved / "m5", ramps(50, 90) + 1, files=2)
    for other in (*changed, build(moved, 100, 16)):
        assert not np.array_equal(other.windows[:64], first.windows[:64])
        assert other.recipes[0] != first.recipes[0]


def test_excluded_data_and_the_benchmarks_own_stay_out(build, save, tmp_path):
    for name in ("m5", "era5_1989", "era5_1990", "tourism_monthly", "monash_m3_monthly"):
        save(tmp_path / name, ramps(10, 64))
    held_out = origin_of("embedded").held_out_names()
    reference = build(tmp_path, 20, 16, exclude=["era5_*"], held_out=held_out)
    assert reference.datasets.index.tolist() == ["m5"]
    assert {"era5_1990", "tourism_monthly"} <= set(reference.audit["left_out"])
    save(tmp_path / "LOOP_SEATTLE", ramps(10, 64))
    settings = RealSettings(path=str(tmp_path), domains={"LOOP_SEATTLE": "Transport"})
    assert "LOOP_SEATTLE" not in settings.datasets(origin_of("gift-eval").held_out_names())
    assert len(RealSettings().datasets(origin_of("gift-eval").held_out_names())) == 152


def test_an_unknown_data_set_needs_a_domain(build, save, tmp_path):
    save(tmp_path / "mine", ramps(10, 64))
    with pytest.raises(MixpickError, match="no domain is known for the data sets mine"):
        build(tmp_path, 20, 16)
    assert build(tmp_path, 20, 16, domains={"mine": "Web"}).datasets["domain"].tolist() == ["Web"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exclude": ["building_900k"]}, "nearest valid one is 'buildings_900k'"),
        ({"domains": {"M5": "Sales"}}, "nearest valid one is 'm5'"),
        ({"origin": "embedded", "path": "pool"}, "origin: gift-eval-pretrain"),
        ({"index": "no-such.csv"}, "cannot read the index"),
        ({"floor": 10_000}, "floor"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(MixpickError, match=message):
        RealSettings.parse(settings)


def test_a_bad_copy_is_named_before_any_sampling(build, save, tmp_path):
    with pytest.raises(MixpickError, match="absent, which is not a folder"):
        build(tmp_path / "absent", 20, 16)
    with pytest.raises(MixpickError, match="holds no data set"):
        build(tmp_path, 20, 16)
    save(tmp_path / "m5", ramps(10, 64), files=2)
    (tmp_path / "weather").mkdir()
    with pytest.raises(MixpickError, match="weather is missing"):
        build(tmp_path, 20, 16)
    file = tmp_path / "m5/data-00001-of-00002.arrow"
    file.write_bytes(file.read_bytes()[:-8])
    with pytest.raises(MixpickError, match=r"m5/data-00001-of-00002\.arrow: it is truncated"):
        build(tmp_path, 20, 16)


MEASURED_RUN = """
import re, sys
from pathlib import Path
from mixpick.corpus.real.assembly import assemble
from mixpick.corpus.real.planning import Request, plan_local
from mixpick.corpus.real.sampling import sample_dataset
out, windows = Path(sys.argv[1]), int(sys.argv[2])
request = Request("gift-eval-pretrain", {"m5": "Sales"}, windows, 1024, 42, 0.01, False)
plan_local(request, out, out / "plan")
sample_dataset(out / "plan", "m5", out, out / "samples")
assemble(out / "plan", out / "samples", windows, [out / "shard"], out / "audit", out / "sources")
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads Linux's peak memory")
def test_ten_times_the_data_and_windows_take_no_more_memory(save, tmp_path):
    peak_mb = {}
    for scale in (1, 10):
        # In a single file, of 16 MB and then 160 MB, with 8 MB and then 80 MB of windows.
        save(tmp_path / f"{scale}/m5", np.ones((500 * scale, 8192), np.float32))
        command = [sys.executable, "-c", MEASURED_RUN, tmp_path / str(scale), str(2000 * scale)]
        peak_mb[scale] = int(subprocess.check_output(command)) / 1024
    print(peak_mb)
    assert peak_mb[10] - peak_mb[1] < 15
