import hashlib
import json
import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mixpick.corpus.real.assembly import assemble
from mixpick.corpus.real.planning import Request, plan_local
from mixpick.corpus.real.sampling import sample_dataset
from mixpick.corpus.real.settings import RealSettings
from mixpick.corpus.shards import open_shard


@pytest.fixture(scope="session")
def pretrain(reference_data):
    return reference_data("MIXPICK_TEST_PRETRAIN")


@pytest.fixture(scope="session")
def save():
    """Save series as the `datasets` library does, with the rows spread evenly over `files`."""

    def save(folder, series, files=1, freq="H"):
        folder.mkdir(parents=True, exist_ok=True)
        names = [f"data-{number:05d}-of-{files:05d}.arrow" for number in range(files)]
        for name, rows in zip(names, np.array_split(range(len(series)), files), strict=True):
            targets = [np.asarray(series[row], np.float32) for row in rows]
            ids = [f"row {row}" for row in rows]
            table = pa.table({"target": targets, "item_id": ids, "freq": [freq] * len(rows)})
            with pa.ipc.new_stream(folder / name, table.schema) as writer:
                writer.write_table(table, max_chunksize=3)
        state = {"_data_files": [{"filename": name} for name in names]}
        (folder / "state.json").write_text(json.dumps(state))

    return save


@pytest.fixture(scope="session")
def read_source():
    """The first variate of each series of a data set, read by pyarrow alone."""

    def read(folder):
        tables = (pa.ipc.open_stream(file).read_all() for file in sorted(folder.glob("*.arrow")))
        table = pa.concat_tables(tables).select(["item_id", "target"])
        return {
            row["item_id"]: np.atleast_2d(np.array(row["target"], np.float32))[0]
            for row in table.to_pylist()
        }

    return read


def read_reference(shard_paths, folder):
    shards = [open_shard(path) for path in shard_paths]
    audit = json.loads((folder / "audit.json").read_text())
    return SimpleNamespace(
        windows=np.concatenate([block for shard in shards for block in shard.blocks]),
        recipes=[shard.recipe for shard in shards],
        provenance=pd.read_parquet(folder / "windows.parquet").astype({"dataset": str}),
        audit=audit,
        datasets=pd.DataFrame(audit["datasets"]).set_index("name"),
    )


@pytest.fixture(scope="session", name="read_reference")
def read_reference_fixture():
    return read_reference


@pytest.fixture(scope="session")
def finish():
    """Assemble the samples in a folder, and read the result."""

    def finish(out, windows, shard_windows=64):
        shards = [out / f"{start}.arrow" for start in range(0, windows, shard_windows)]
        outputs = (shards, out / "audit.json", out / "windows.parquet")
        assemble(out / "plan.json", out / "samples", shard_windows, *outputs)
        return read_reference(shards, out)

    return finish


@pytest.fixture(scope="session")
def build(tmp_path_factory, finish):
    """Run the three steps of the sampler on a local copy."""

    def build(copy, windows, length, seed=42, held_out=(), shard_windows=64, **settings):
        out = tmp_path_factory.mktemp("real")
        real = RealSettings.parse({"path": str(copy), **settings})
        names = real.datasets(held_out)
        request = Request(real.origin, names, windows, length, seed, real.floor, real.overlap)
        plan_local(request, copy, out / "plan.json")
        for name in names:
            sample_dataset(out / "plan.json", name, copy, out / "samples")
        return finish(out, windows, shard_windows)

    return build


class StandInHub(ThreadingHTTPServer):
    """The three routes of the hub that a download uses, on loopback, serving local folders."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubRoutes)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.commits, self.branches, self.pages = {}, {}, {}
        self.downloaded, self.broken, self.requests = [], set(), 0
        self.on_download, self.refusals = lambda: None, 0

    def publish(self, repository, folder):
        """Make `folder` the newest commit of a repository."""
        commit = hashlib.sha1(str(folder).encode()).hexdigest()
        self.commits[commit] = folder
        self.branches[repository, "main"] = commit
        return commit


class HubRoutes(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests += 1
        match [unquote(part) for part in urlsplit(self.path).path.split("/")[1:]]:
            case _ if hub.refusals:
                hub.refusals -= 1
                self.reply(b"", status=429, headers={"Retry-After": 0})
            case ["api", "datasets", owner, name, "revision", branch] if commit := hub.branches.get(
                (f"{owner}/{name}", branch)
            ):
                self.reply(json.dumps({"id": f"{owner}/{name}", "sha": commit}).encode())
            case ["api", "datasets", _, _, "tree", commit]:
                first, *rest = self.tree(hub.commits[commit])  # In two pages.
                if self.path.endswith("&more"):
                    self.reply(json.dumps(rest).encode())
                else:
                    link = f'<{hub.url}{self.path}&more>; rel="next"'
                    self.reply(json.dumps([first]).encode(), headers={"Link": link})
            case ["datasets", _, _, "resolve", commit, *parts] if (
                path := "/".join(parts)
            ) not in hub.broken:
                body = (hub.commits[commit] / path).read_bytes()
                if self.command == "GET":
                    hub.downloaded.append(path)
                    hub.on_download()
                etag = hashlib.sha256(body).hexdigest()
                self.reply(body, headers={"X-Repo-Commit": commit, "ETag": etag})
            case [page] if page in hub.pages:
                self.reply(hub.pages[page])
            case _:
                self.reply(b"", status=404)

    do_HEAD = do_GET

    @staticmethod
    def tree(root):
        return [
            {
                "type": "file" if path.is_file() else "directory",
                "path": path.relative_to(root).as_posix(),
                "size": path.stat().st_size,
                "oid": "0" * 40,
            }
            for path in root.rglob("*")
        ]

    def reply(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def hub_server(tmp_path_factory):
    with StandInHub() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.environment = {
            "HF_ENDPOINT": server.url,
            "HF_HOME": str(tmp_path_factory.mktemp("hub-home")),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }
        # huggingface_hub reads its endpoint once, on import, so the client is a fresh process.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as client:
            with pytest.MonkeyPatch.context() as patch:
                for name, value in server.environment.items():
                    patch.setenv(name, value)
                assert client.submit(os.getenv, "HF_ENDPOINT").result() == server.url
            server.call = lambda function, *arguments: client.submit(function, *arguments).result()
            yield server
        server.shutdown()


@pytest.fixture
def hub(hub_server, tmp_path):
    """An empty hub. `hub.call(function, ...)` runs in a client of it, in `tmp_path`."""
    hub_server.reset()
    hub_server.call(os.chdir, tmp_path)
    return hub_server
