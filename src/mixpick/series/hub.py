"""Downloads from a data set repository on the Hugging Face hub, pinned to one commit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mixpick.errors import MixpickError
from mixpick.files import read_json, require_format, write_json
from mixpick.logs import logger

FORMAT_VERSION = 1
DOWNLOADS = Path("downloads")
BUSY_STATUSES = (429, 500, 502, 503, 504)
"""The replies after which a request is worth repeating."""
_TIMEOUT_SECONDS = 60


def download_folder(repository: str, revision: str) -> Path:
    """Where the studies of one project keep a revision of a repository."""
    return DOWNLOADS / repository.split("/")[-1] / quote(revision, safe="")


@dataclass(frozen=True)
class Snapshot:
    repository: str
    commit: str
    sizes: Mapping[str, int]
    """The bytes of each file, by its path in the repository."""

    def arrow_files(self, folder: str) -> list[str]:
        """The data files of the data set in `folder`, in order."""
        pattern = re.compile(rf"{re.escape(folder)}/data-\d+-of-(\d+)\.arrow")
        matches = [match for path in sorted(self.sizes) if (match := pattern.fullmatch(path))]
        if {int(match[1]) for match in matches} != {len(matches)}:
            raise MixpickError(
                f"the data set {folder} is missing or incomplete in {self.repository} "
                f"at {self.commit}"
            )
        return [match[0] for match in matches]

    def fetch(self, path: str, into: Path) -> Path:
        """Download a file to `into / path`, unless it is there already and whole."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import disable_progress_bars

        if path not in self.sizes:
            raise MixpickError(f"{self.repository} has no file {path} at {self.commit}")
        file = into / path
        if file.is_file() and file.stat().st_size == self.sizes[path]:
            return file
        file.unlink(missing_ok=True)
        disable_progress_bars()  # Several jobs share the console.
        try:
            hf_hub_download(
                self.repository, path, repo_type="dataset", revision=self.commit, local_dir=into
            )
        except Exception as error:  # The hub's client passes on those of its own dependencies.
            raise MixpickError(
                f"cannot download {path} of {self.repository}: {_one_line(error)} "
                "Finished work is kept: run the same command again to resume."
            ) from error
        if (size := file.stat().st_size) != self.sizes[path]:
            raise MixpickError(
                f"{path} of {self.repository} arrived with {size:,} of {self.sizes[path]:,} bytes"
            )
        return file


def pin(repository: str, revision: str) -> Snapshot:
    """The commit that `revision` named when it was first asked for, with its files."""
    record = download_folder(repository, revision) / "commit.json"
    if not record.exists():
        write_json(record, {"format": FORMAT_VERSION, **_resolve(repository, revision)})
    pinned = read_json(record)
    require_format(record, pinned, FORMAT_VERSION)
    logger.info("%s at %s is commit %s", repository, revision, pinned["commit"])
    return Snapshot(repository, pinned["commit"], pinned["sizes"])


def _resolve(repository: str, revision: str) -> dict[str, object]:
    """`HfApi` asks the same, but never retries the first question and may wait for ever."""
    from huggingface_hub.constants import ENDPOINT

    home = f"{ENDPOINT}/api/datasets/{repository}"
    sizes: dict[str, int] = {}
    try:
        commit = _get(f"{home}/revision/{quote(revision, safe='')}").json()["sha"]
        page = f"{home}/tree/{commit}?recursive=true"
        while page:
            reply = _get(page)
            sizes |= {x["path"]: x["size"] for x in reply.json() if x["type"] == "file"}
            page = reply.links.get("next", {}).get("url")
    except Exception as error:
        raise MixpickError(
            f"cannot list {repository} at {revision!r}: {_one_line(error)}"
        ) from error
    return {"commit": commit, "sizes": sizes}


def _get(url: str) -> Any:
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff

    reply = http_backoff(
        "GET",
        url,
        headers=build_hf_headers(),
        timeout=_TIMEOUT_SECONDS,
        retry_on_status_codes=BUSY_STATUSES,
    )
    hf_raise_for_status(reply)
    return reply


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).removesuffix(".") + "."
