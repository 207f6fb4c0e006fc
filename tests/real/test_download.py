"""The real huggingface_hub against a stand-in on loopback."""

import json

import numpy as np
import pytest

from mixpick.benchmark.settings import BenchmarkSettings
from mixpick.corpus.real.planning import Request, plan_download
from mixpick.corpus.real.sampling import sample_dataset
from mixpick.errors import MixpickError

BENCHMARK, POOL = "Salesforce/GiftEval", "Salesforce/GiftEvalPretrain"
DATA = "data-00000-of-00001.arrow"
INDEX = b"name,freq,n_series,mean_series_len,total_obs\nm5,H,80,900,72000\nweather,H,4,90,360\n"


@pytest.fixture
def publish_benchmark(hub, save, tmp_path):
    def publish(name, level):
        for folder, freq in {"hospital": "M", "ett1/D": "D", "ett1/H": "H"}.items():
            save(tmp_path / name / folder, [level + np.arange(200)], freq=freq)
        return hub.publish(BENCHMARK, tmp_path / name)

    return publish


@pytest.fixture
def download(hub, tmp_path):
    def download(*tasks, revision="main"):
        hub.downloaded.clear()
        settings = BenchmarkSettings(tasks=tasks, revision=revision)
        hub.call(settings.kind.prepare, settings, None, "record.json")
        return json.loads((tmp_path / "record.json").read_text())

    return download


def test_only_the_selected_tasks_are_downloaded_and_later_ones_from_the_same_commit(
    hub, publish_benchmark, download, tmp_path
):
    commit = publish_benchmark("old", level=0)
    assert download("hospital")["commit"] == commit
    assert hub.downloaded == [f"hospital/{DATA}", "hospital/state.json"]
    publish_benchmark("new", level=1)
    record = download("hospital", "ett1/D")
    assert (record["commit"], [*record["tasks"]]) == (commit, ["ett1/D/short", "hospital/M/short"])
    assert hub.downloaded == [f"ett1/D/{DATA}", "ett1/D/state.json"]
    ours = tmp_path / "downloads/GiftEval/main/ett1/D" / DATA
    assert ours.read_bytes() == (tmp_path / "old/ett1/D" / DATA).read_bytes()
    requests = hub.requests
    download("hospital", "ett1/D")
    assert hub.requests == requests


def test_a_failed_download_is_named_and_goes_on_from_there(
    hub, publish_benchmark, download, tmp_path
):
    publish_benchmark("data", level=0)
    hub.broken.add(f"hospital/{DATA}")
    with pytest.raises(MixpickError, match=f"cannot download hospital/{DATA}"):
        download("ett1/D", "hospital")
    assert not (tmp_path / "record.json").exists()
    hub.broken.clear()
    download("ett1/D", "hospital")
    assert hub.downloaded == [f"hospital/{DATA}", "hospital/state.json"]
    (tmp_path / "downloads/GiftEval/main/ett1/D" / DATA).write_bytes(b"truncated")
    download("ett1/D", "hospital")
    assert hub.downloaded == [f"ett1/D/{DATA}"]


def test_a_busy_hub_is_asked_again(hub, publish_benchmark, download):
    commit, hub.refusals = publish_benchmark("data", level=0), 1
    assert (download("hospital")["commit"], hub.refusals) == (commit, 0)


def test_an_unknown_revision_or_absent_data_set_is_named(publish_benchmark, download):
    publish_benchmark("data", level=0)
    with pytest.raises(MixpickError, match=f"cannot list {BENCHMARK} at 'v2'"):
        download("hospital", revision="v2")
    with pytest.raises(MixpickError, match="m4_daily is missing or incomplete"):
        download("m4_daily")


@pytest.fixture
def pool(hub, save, tmp_path):
    save(tmp_path / "pool/m5", np.arange(80 * 900).reshape(80, 900), files=8)
    save(tmp_path / "pool/weather", -np.arange(4 * 90).reshape(4, 90))
    hub.pages["index.csv"] = INDEX
    hub.publish(POOL, tmp_path / "pool")
    return tmp_path / "pool"


@pytest.fixture
def stream(hub, pool, finish, tmp_path):
    def stream(download_gb=200):
        hub.downloaded.clear()
        domains = {"m5": "Econ/Fin", "weather": "Climate"}
        request = Request("gift-eval-pretrain", domains, 100, 16, 42, 0.01, False)
        hub.call(plan_download, request, "main", f"{hub.url}/index.csv", download_gb, "plan.json")
        for name in domains:
            hub.call(sample_dataset, "plan.json", name, None, "samples")
        return finish(tmp_path, 100)

    return stream


def test_streaming_gives_the_windows_of_a_local_copy_with_one_file_on_disk_at_a_time(
    hub, pool, stream, build, tmp_path
):
    earlier_files = []
    hub.on_download = lambda: earlier_files.extend((tmp_path / "samples").rglob("*.arrow"))
    streamed, local = stream(), build(pool, 100, 16)
    np.testing.assert_array_equal(streamed.windows, local.windows)
    assert streamed.provenance.equals(local.provenance)
    assert streamed.audit["commit"] == hub.branches[POOL, "main"]
    assert len(hub.downloaded) == 9
    assert not earlier_files
    assert not list((tmp_path / "samples").glob(".*"))


def test_a_data_set_too_large_for_the_budget_is_sampled_from_spread_files(hub, pool, stream):
    reference = stream(download_gb=170e-6)
    assert sum((pool / file).stat().st_size for file in hub.downloaded) <= 170_000
    files = reference.datasets[["files_read", "files_total"]]
    assert files.to_numpy().tolist() == [[4, 8], [1, 1]]
    rows = reference.provenance.query("dataset == 'm5'")["series"].str[4:].astype(int)
    assert set(rows // 10) in ({0, 2, 4, 6}, {1, 3, 5, 7})
    assert not reference.provenance["backfilled"].any()


def test_a_failed_stream_keeps_what_its_finished_files_gave(hub, pool, stream, build):
    hub.broken.add("m5/data-00006-of-00008.arrow")
    with pytest.raises(MixpickError, match=r"cannot download m5/data-00006-of-00008\.arrow"):
        stream()
    hub.broken.clear()
    np.testing.assert_array_equal(stream().windows, build(pool, 100, 16).windows)
    assert hub.downloaded == [f"m5/data-0000{n}-of-00008.arrow" for n in (6, 7)] + [
        f"weather/{DATA}"
    ]


@pytest.mark.parametrize("pages", [{}, {"index.csv": b"<html>Please log in</html>"}])
def test_an_index_that_does_not_arrive_is_named_and_not_kept(hub, stream, pages):
    hub.pages = pages
    with pytest.raises(MixpickError, match=r"cannot download the index .*/index\.csv"):
        stream()
    hub.pages = {"index.csv": INDEX}
    assert len(stream().windows) == 100
