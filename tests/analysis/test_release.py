"""The download of the authors' results, against a stand-in on loopback."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mixpick.analysis.published import read_published
from mixpick.analysis.release import download_release, released_files, released_paths
from mixpick.errors import MixpickError

LAST = "chronos/seed_44/center_waveform/all_results.csv"


@pytest.fixture
def release(tmp_path):
    for number, file in enumerate(released_files(), start=1):
        path = tmp_path / "tstr" / file
        path.parent.mkdir(parents=True)
        header = "dataset,MASE[0.5],mean_weighted_sum_quantile_loss,domain"
        path.write_text(f"{header}\na/H/short,2,{number},Energy\n")
    return tmp_path / "tstr"


class Busy(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path.endswith(LAST) and self.server.refusals:
            self.server.refusals -= 1
            self.send_response(429)
            self.send_header("Retry-After", "0")
            self.end_headers()
        else:
            super().do_GET()


@pytest.fixture
def server(release, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(Busy, directory=release)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.asked, server.refusals = [], 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def url(server):
    return f"http://127.0.0.1:{server.server_port}"


def test_a_busy_server_is_asked_again_and_what_has_arrived_is_kept(server, url, tmp_path):
    server.refusals = 7
    with pytest.raises(MixpickError, match="429"):
        download_release(tmp_path / "copy", url)
    server.asked.clear()
    download_release(tmp_path / "copy", url)
    assert server.asked == [f"/{LAST}"] * 3
    assert len(list((tmp_path / "copy").rglob("*.csv"))) == 65


def test_a_download_reads_as_the_release(url, tmp_path):
    download_release(tmp_path / "copy", url)
    results = read_published(tmp_path / "copy")
    assert [run.scores["CRPS"].item() for run in results.runs] == list(range(2, 66))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "404"),
        (lambda path: path.write_text("<html>"), "not a results"),
    ],
)
def test_a_failed_download_names_the_file_and_the_way_out(url, release, tmp_path, spoil, message):
    spoil(release / LAST)
    with pytest.raises(MixpickError, match=f"{LAST}.*{message}.*analysis.published"):
        download_release(tmp_path / "copy", url)
    assert not (tmp_path / "copy" / LAST).exists()


def test_a_copy_that_lacks_a_run_is_refused(release):
    shutil.rmtree((release / LAST).parent)
    with pytest.raises(MixpickError, match="Chronos-T5-Mini on Waveform, seed 44"):
        read_published(release)


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(MixpickError, match="does not hold the authors' results"):
        released_paths(tmp_path)


def test_the_list_of_files_is_that_of_the_release(published_folder):
    root = published_folder / "tstr"
    assert set(released_files()) == {x.relative_to(root).as_posix() for x in root.rglob("*.csv")}
